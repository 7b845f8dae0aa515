//===- CPUEmitter.h - A kernel as vector loops over a range of work -------===//
//
// A work item is one row of the innermost loop, or a strip of a long one. When
// a reduction takes the lanes instead, an item is one of its results. An item
// runs through the whole of any loop that is ordered, reduced or revisited,
// unless items are so few that those are cut into pieces. Items do not depend
// on the number of threads, so neither does any result.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CODEGEN_CPU_CPUEMITTER_H
#define ARGAND_LIB_CODEGEN_CPU_CPUEMITTER_H

#include "../Emitter.h"

namespace argand {

class CPUEmitter final : Emitter {
public:
  struct Schedule {
    unsigned lanes;
    /// Whether the lanes run along each reduction rather than across them.
    bool alongFolds;
    /// Whether stores bypass the caches.
    bool streams = false;
    /// The loop that loads follow, if the kernel is to work in tiles. It must
    /// have at least `lanes` iterations.
    const Loop *tileLoop = nullptr;
    /// An outer loop that is to take the lanes. Each lane then walks its own
    /// row, and there must be no `alongFolds`.
    const Loop *acrossLoop = nullptr;
  };

  CPUEmitter(const Indexing &indexing, const Schedule &schedule);

  VariantAttr emit(mlir::ModuleOp module, llvm::StringRef name,
                   const Predicate &condition);

private:
  using Body = llvm::function_ref<void(Frame &)>;
  struct Range {
    Value begin, end;
  };

  /// The longest strip of a row in one work item.
  static constexpr int64_t maxStrip = 4096, maxTileStrip = 128;
  static constexpr llvm::StringLiteral stripLoop = "#strip";

  // Items and rows, in CPUEmitter.cpp.
  void chooseStrip(bool isAcross);
  void choosePieces();
  Value addParameter(bool isAddress) override;
  unsigned getAlignment(const Access &access,
                        const Frame &frame) const override;
  void emitItems(Value begin, Value end, Frame frame);
  void emitRows(Frame frame, llvm::ArrayRef<Loop> ordered);
  void emitSharingRows(Frame frame);

  Frame withLanes(Frame frame, const Loop &loop) const;
  /// The item's part of the row.
  Range getStrip(const Frame &frame);
  /// Where whole vectors end, in a range that starts at a multiple of `lanes`.
  Value roundDown(Value end);
  /// Runs `body`, masked, on what whole vectors leave of a loop, if anything.
  /// Returns its results, or else `otherwise`.
  Values emitRemainder(Value end, Frame frame, mlir::ValueRange otherwise,
                       llvm::function_ref<Values(Frame &)> body);
  /// Runs `body` on each vector in a range of the loop.
  void emitVectors(const Loop &loop, Range range, const Frame &outer,
                   Body body);
  /// Runs `body` on each vector of the strip, with no index and no mask.
  void emitSlots(const Frame &outer, Body body);

  // Tiles, in EmitTiles.cpp.
  void chooseTiles();
  void transpose(Values &square);
  void emitTile(Frame frame);

  // Scans, in EmitScans.cpp.
  void emitScan(const Frame &frame);
  Values scanStep(PrefixOp op, Values values, const Frame &frame) override;
  Value spreadLast(Value value, const Frame &frame) override;

  // Folds, in EmitFolds.cpp.
  class Blocks;
  Values emitFold(FoldOp fold, const Frame &frame) override;
  Values foldAlong(FoldOp fold, const Frame &frame);
  void foldAcross(FoldOp fold, const Values &arrays, const Frame &frame);
  void emitFoldsAlong(Frame frame);
  void emitFoldsAcross(const Frame &frame);

  unsigned lanes;
  bool alongFolds;
  const Loop *tileLoop;
  /// The kernel's loop that takes the lanes, if one does.
  const Loop *row = nullptr;
  int64_t strip = 0;
  /// The other loops: those that number the items, and those within each.
  Loops itemLoops, orderedLoops;
  /// Whether an item takes several rows, and the values that those share.
  bool takesRows = false;
  Values shared;
  /// Across folds: the arrays that hold each one's results for the strip.
  llvm::DenseMap<mlir::Operation *, Values> totals;
  int32_t parameterCount = 0;
};

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_CPU_CPUEMITTER_H
