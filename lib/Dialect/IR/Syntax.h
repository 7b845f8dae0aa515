//===- Syntax.h - Parsing and printing sizes in MLIR text -----------------===//

#ifndef ARGAND_LIB_DIALECT_IR_SYNTAX_H
#define ARGAND_LIB_DIALECT_IR_SYNTAX_H

#include "argand/Dialect/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

namespace argand {

mlir::ParseResult parseInto(mlir::AsmParser &parser, SizeExpr &size);
mlir::ParseResult parseInto(mlir::AsmParser &parser, Shape &sizes);
mlir::ParseResult parseInto(mlir::AsmParser &parser, Predicate &predicate);
mlir::ParseResult parseInto(mlir::AsmParser &parser, Loops &loops);
mlir::ParseResult parseInto(mlir::AsmParser &parser, IndexMap &map);

template <typename T>
mlir::FailureOr<T> parseValue(mlir::AsmParser &parser) {
  T value;
  if (parseInto(parser, value))
    return mlir::failure();
  return value;
}

void printValue(mlir::AsmPrinter &printer, const SizeExpr &size);
void printValue(mlir::AsmPrinter &printer, const Shape &sizes);
void printValue(mlir::AsmPrinter &printer, const Predicate &predicate);
void printValue(mlir::AsmPrinter &printer, const Loops &loops);
void printValue(mlir::AsmPrinter &printer, const IndexMap &map);

/// `custom<Bare>`: one of the dialect's attributes without its `#argand.x<>`.
template <typename Attr>
mlir::ParseResult parseBare(mlir::AsmParser &parser, Attr &attribute) {
  std::remove_cvref_t<decltype(attribute.getValue())> value;
  if (parseInto(parser, value))
    return mlir::failure();
  attribute = Attr::get(parser.getContext(), value);
  return mlir::success();
}

template <typename Attr>
void printBare(mlir::AsmPrinter &printer, mlir::Operation *, Attr attribute) {
  if constexpr (std::is_same_v<Attr, PredicateAttr>)
    printer << attribute.getValue().str(Syntax::Operation);
  else
    printValue(printer, attribute.getValue());
}

/// `custom<Step>`: ` step 2`, or nothing for 1.
mlir::ParseResult parseStep(mlir::AsmParser &parser, SizeAttr &step);
void printStep(mlir::AsmPrinter &printer, mlir::Operation *, SizeAttr step);

/// `custom<Numbers>`: `(1.0, 0.0)`.
mlir::ParseResult parseNumbers(mlir::AsmParser &parser,
                               mlir::ArrayAttr &numbers);
void printNumbers(mlir::AsmPrinter &printer, mlir::Operation *,
                  mlir::ArrayAttr numbers);

/// `custom<KernelBody>`: `(%x: in type, ...) for [i : n] { ... }`.
mlir::ParseResult parseKernelBody(mlir::OpAsmParser &parser,
                                  mlir::DenseI32ArrayAttr &roles,
                                  LoopsAttr &loops, mlir::Region &region);
void printKernelBody(mlir::OpAsmPrinter &printer, mlir::Operation *,
                     mlir::DenseI32ArrayAttr roles, LoopsAttr loops,
                     mlir::Region &region);

} // namespace argand

#endif // ARGAND_LIB_DIALECT_IR_SYNTAX_H
