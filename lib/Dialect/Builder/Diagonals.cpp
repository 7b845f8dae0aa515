//===- Diagonals.cpp - Diagonals, and the triangles beside them -----------===//
//
// The diagonal at `offset` holds the elements whose column is their row plus
// the offset. It may lie wholly outside the matrix, and is then empty.
//
//===----------------------------------------------------------------------===//

#include "Axes.h"
#include "Operand.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace argand;
using namespace mlir;

SmallVector<int64_t> FunctionBuilder::putMatrixLast(int64_t rank, int64_t rows,
                                                    int64_t columns) {
  rows = resolveAxis(rows, rank);
  columns = resolveAxis(columns, rank);
  if (rows == columns)
    refuse("a diagonal needs two different axes");
  return putLast({rows, columns}, rank);
}

Value FunctionBuilder::diagonal(Value x, const SizeExpr &offset, int64_t rows,
                                int64_t columns) {
  x = permute(x, putMatrixLast(getRank(x), rows, columns));
  Sizes matrix = getShape(x).take_back(2);
  SizeExpr top = atLeast(-offset, 0), left = atLeast(offset, 0);
  SizeExpr length = atLeast(min(matrix[0] - top, matrix[1] - left), 0);
  Shape shape = splice(x, getRank(x) - 2, 2, length);
  IndexMap map = IndexMap::get(shape, [&](Sizes at) {
    Shape source(at.drop_back());
    source.append({at.back() + top, at.back() + left});
    return source;
  });
  return admit(
      ReindexOp::create(builder, getType(shape, getElementType(x)), x, map));
}

Value FunctionBuilder::placeDiagonal(Value x, Value source,
                                     const SizeExpr &offset) {
  Sizes matrix = getShape(x).take_back(2);
  SizeExpr top = atLeast(-offset, 0);
  Value positions = tabulate(matrix[0], [&](Sizes at) { return at[0] - top; });
  Value byRow =
      read(source, pickSlices(source, getRank(source) - 1, positions));
  Operand own(*this, tabulate(matrix, [](Sizes at) { return at[1] - at[0]; }));
  return where(own.equals(offset), unsqueeze(byRow, -1), x, getElementType(x));
}

Value FunctionBuilder::diagonalScatter(Value x, Value source,
                                       const SizeExpr &offset, int64_t rows,
                                       int64_t columns) {
  source = conform(source, getShape(diagonal(x, offset, rows, columns)),
                   "the source");
  SmallVector<int64_t> order = putMatrixLast(getRank(x), rows, columns);
  return permute(placeDiagonal(permute(x, order), source, offset),
                 invertPermutationVector(order));
}

Value FunctionBuilder::diagonalEmbed(Value x, const SizeExpr &offset,
                                     int64_t rows, int64_t columns) {
  SmallVector<int64_t> order = putMatrixLast(getRank(x) + 1, rows, columns);
  SizeExpr side = getShape(x).back() + atLeast(offset, -offset);
  Value zeros =
      fill(splice(x, getRank(x) - 1, 1, {side, side}), 0, getElementType(x));
  return permute(placeDiagonal(zeros, x, offset),
                 invertPermutationVector(order));
}

Value FunctionBuilder::triangleIndices(const SizeExpr &rows,
                                       const SizeExpr &columns,
                                       const SizeExpr &offset, bool upper) {
  requireAtLeast(rows, 0, "the number of rows");
  requireAtLeast(columns, 0, "the number of columns");
  auto sumUpTo = [&](const SizeExpr &last) {
    SizeExpr n = atLeast(last, 0);
    return floorDiv(n * (n + 1), 2);
  };
  // A lower triangle, less what sticks out above and to the right of the
  // matrix.
  SizeExpr edge = upper ? offset - 1 : offset;
  SizeExpr below = sumUpTo(rows + edge) - sumUpTo(edge) -
                   sumUpTo(rows + edge - columns) + sumUpTo(edge - columns);
  SizeExpr count = max(upper ? rows * columns - below : below, 0);
  Value mask =
      triangle(fill({rows, columns}, 1, builder.getI1Type()), offset, upper);
  return permute(nonzeroStatic(mask, count, 0), {1, 0});
}
