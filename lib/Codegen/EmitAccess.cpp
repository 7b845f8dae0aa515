//===- EmitAccess.cpp - Loads and stores ----------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

/// The most words from lane to lane at which loading them all beats a gather.
static constexpr int64_t maxRunPitch = 4;

Emitter::Words Emitter::getWords(const Access &access) {
  Type scalar = getTensorType(access.buffer).getScalarType();
  if (isWidened(scalar) && access.width % 2 == 0)
    return {builder.getI32Type(), access.width / 2, true};
  if (isWidened(scalar) || scalar.isInteger(1))
    scalar = builder.getIntegerType(8 * access.getElementBytes());
  return {scalar, access.width, false};
}

/// The bits of a value whose type in the kernel is `scalar`.
Value Emitter::toBits(Value value, Type scalar) {
  unsigned lanes = getLanes(value);
  Type bits = getVectorType(
      builder.getIntegerType(scalar.getIntOrFloatBitWidth()), lanes);
  if (!isWidened(scalar))
    return builder.createOrFold<arith::BitcastOp>(bits, value);
  Value word = toBits(value, builder.getF32Type());
  return arith::TruncIOp::create(
      builder, bits,
      apply<arith::ShRUIOp>(word,
                            getConstant(builder.getI32IntegerAttr(16), 1)));
}

Value Emitter::fromBits(Value bits, Type scalar) {
  unsigned lanes = getLanes(bits);
  if (isWidened(scalar))
    bits = apply<arith::ShLIOp>(
        arith::ExtUIOp::create(
            builder, getVectorType(builder.getI32Type(), lanes), bits),
        getConstant(builder.getI32IntegerAttr(16), 1));
  return builder.createOrFold<arith::BitcastOp>(getRegisterType(scalar, lanes),
                                                bits);
}

Value Emitter::getAddress(const Access &access, Value offset) {
  Value base = addresses[access.buffer.getArgNumber()];
  return LLVM::GEPOp::create(
      builder, getVectorType(base.getType(), getLanes(offset)),
      builder.getIntegerType(8 * access.getElementBytes()), base, offset);
}

void Emitter::prefetch(Value address, int64_t distance, int64_t bytes) {
  for (int64_t line = 0; line < bytes; line += 64)
    LLVM::Prefetch::create(builder,
                           LLVM::GEPOp::create(builder, address.getType(),
                                               builder.getI8Type(), address,
                                               getIndex(distance + line)),
                           /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

/// Repeats each lane of a mask `count` times.
Value Emitter::widenMask(Value mask, unsigned count) {
  SmallVector<int64_t> picks;
  for (unsigned word = 0; word < getLanes(mask) * count; ++word)
    picks.push_back(word / count);
  return builder.createOrFold<vector::ShuffleOp>(mask, mask, picks);
}

/// Loads the stretch of memory that holds every lane's words, when each lane
/// starts `step` lanes' worth of words after the one before.
Emitter::Values Emitter::readRun(const Access &access, const Words &words,
                                 int64_t step, const Frame &frame) {
  unsigned lanes = frame.variesByLane(access.offset) ? frame.lanes : 1;
  int64_t pitch = std::abs(step) * words.count;
  auto getStart = [&](int64_t lane) {
    return (step < 0 ? lanes - 1 - lane : lane) * pitch;
  };
  auto length = static_cast<unsigned>((lanes - 1) * pitch + words.count);
  Type type = getVectorType(words.type, length);
  Value address = getAddress(
      access,
      emitSize(access.offset, step < 0 ? getLane(frame, lanes - 1) : frame));
  unsigned alignment =
      step == 1 ? getAlignment(access, frame) : access.getElementBytes();

  Value all;
  if (lanes > 1 && frame.mask) {
    // What lies between the lanes' words picks from the second, empty, mask.
    SmallVector<int64_t> picks(length, lanes);
    for (unsigned lane = 0; lane < lanes; ++lane)
      std::fill_n(picks.begin() + getStart(lane), words.count, lane);
    Value mask = builder.createOrFold<vector::ShuffleOp>(
        frame.mask, getConstant(builder.getBoolAttr(false), lanes), picks);
    all = LLVM::MaskedLoadOp::create(
        builder, type, address, mask,
        getConstant(builder.getZeroAttr(type), length), alignment);
  } else {
    auto load = LLVM::LoadOp::create(builder, type, address, alignment);
    load.setInvariant(access.isLoad());
    all = load;
    if (lookAhead > 0 && lanes > 1 && step > 0)
      prefetch(address, lookAhead, int64_t{length} * getByteWidth(words.type));
  }
  if (words.count == 1 && step == 1)
    return {all};
  Values result;
  for (unsigned word = 0; word < words.count; ++word) {
    SmallVector<int64_t> picks;
    for (unsigned lane = 0; lane < lanes; ++lane)
      picks.push_back(getStart(lane) + word);
    result.push_back(lanes == 1
                         ? Value(vector::ExtractOp::create(builder, all, picks))
                         : vector::ShuffleOp::create(builder, all, all, picks));
  }
  return result;
}

/// The address of a word in each lane: a vector of them, or scalars where the
/// step from lane to lane is fixed and every lane counts. Those are no slower
/// than a gather instruction, and on many processors much faster.
Emitter::Values Emitter::getLaneAddresses(const Access &access, int64_t element,
                                          const Frame &frame) {
  SizeExpr offset = access.offset + element;
  std::optional<SizeExpr> step = frame.getLaneStep(offset);
  if (step && !frame.mask) {
    Value stride = emitSize(*step, frame), at = emitSize(offset, frame);
    Values each;
    for (unsigned lane = 0; lane < frame.lanes; ++lane) {
      each.push_back(getAddress(access, at));
      at = apply<arith::AddIOp>(at, stride);
    }
    return each;
  }
  // Lanes that do not count read the first element, which always exists. That
  // spares a branch for each where there is no gather instruction.
  Value offsets = spread(emitLaneSizes(offset, frame), frame.lanes);
  if (frame.mask && access.isLoad())
    offsets = choose(frame.mask, offsets, getIndex(0));
  return {getAddress(access, offsets)};
}

/// Whether one word of 64 bits can move both of a lane's.
static bool fitTogether(Type word, unsigned count) {
  return count == 2 && word.getIntOrFloatBitWidth() == 32;
}

Emitter::Values Emitter::gatherWords(const Access &access, const Words &words,
                                     const Frame &frame) {
  auto gather = [&](Type type, unsigned word) -> Value {
    Values at = getLaneAddresses(access, word << words.isPair, frame);
    Type vectorType = getVectorType(type, frame.lanes);
    if (at.size() == 1)
      return LLVM::masked_gather::create(
          builder, vectorType, at[0],
          getConstant(builder.getBoolAttr(true), frame.lanes), ValueRange(),
          access.getElementBytes());
    for (Value &lane : at)
      lane =
          LLVM::LoadOp::create(builder, type, lane, access.getElementBytes());
    return vector::FromElementsOp::create(builder, vectorType, at);
  };
  Values result;
  if (!fitTogether(words.type, words.count)) {
    for (unsigned word = 0; word < words.count; ++word)
      result.push_back(gather(words.type, word));
    return result;
  }
  Value both = vector::BitCastOp::create(
      builder, VectorType::get(2 * frame.lanes, words.type),
      gather(builder.getF64Type(), 0));
  for (int64_t word : {0, 1})
    result.push_back(vector::ShuffleOp::create(
        builder, both, both,
        llvm::map_to_vector(llvm::seq<int64_t>(frame.lanes),
                            [&](int64_t lane) { return 2 * lane + word; })));
  return result;
}

/// Returns each of the access's words, over the lanes.
Emitter::Values Emitter::readWords(const Access &access, const Words &words,
                                   const Frame &frame) {
  if (kernel.getRole(access.buffer.getArgNumber()) == BufferRole::Scalar)
    return {fromBits(addresses[access.buffer.getArgNumber()], words.type)};
  if (!frame.variesByLane(access.offset))
    return readRun(access, words, 1, frame);

  int64_t width = access.width;
  auto readEither = [&](Value step, int64_t contiguous) {
    return emitIf(
        compare(arith::CmpIPredicate::eq, step, getIndex(contiguous)),
        SmallVector<Type>(words.count, getVectorType(words.type, frame.lanes)),
        [&] { return readRun(access, words, 1, frame); },
        [&] { return gatherWords(access, words, frame); });
  };
  if (std::optional<SizeExpr> slope = frame.getLaneStep(access.offset)) {
    if (!frame.mask && indexing.hasOpenStep(access, frame.laneLoop->name))
      return readEither(emitSize(*slope, frame), width);
    // A masked load of less than 32 bits is a branch for each element.
    int64_t step = slope->getConstant().value_or(0) / width;
    bool isCheap = step != 0 && std::abs(step) * words.count <= maxRunPitch &&
                   (!frame.mask || words.type.getIntOrFloatBitWidth() >= 32);
    return *slope == step * width && (step == 1 || isCheap)
               ? readRun(access, words, step, frame)
               : gatherWords(access, words, frame);
  }
  if (frame.mask || frame.isIndirect(access.offset) ||
      getGreatestStep(access.offset, frame.laneLoop->name) != width)
    return gatherWords(access, words, frame);

  // A reflected, clamped or wrapped index is contiguous but for a few vectors.
  // No step is longer than an element, so the two ends tell.
  Value span = apply<arith::SubIOp>(
      emitSize(access.offset, getLane(frame, frame.lanes - 1)),
      emitSize(access.offset, frame));
  return readEither(span, (frame.lanes - 1) * width);
}

void Emitter::scatterWords(const Access &access, const Words &words,
                           Values values, const Frame &frame) {
  if (fitTogether(words.type, words.count))
    values = {vector::BitCastOp::create(
        builder, VectorType::get(frame.lanes, builder.getF64Type()),
        vector::InterleaveOp::create(builder, values[0], values[1]))};
  for (auto [word, value] : llvm::enumerate(values)) {
    Values at = getLaneAddresses(
        access, static_cast<int64_t>(word) << words.isPair, frame);
    if (at.size() == 1) {
      LLVM::masked_scatter::create(
          builder, value, at[0],
          frame.mask ? frame.mask
                     : getConstant(builder.getBoolAttr(true), frame.lanes),
          access.getElementBytes());
      continue;
    }
    for (auto [lane, address] : llvm::enumerate(at))
      LLVM::StoreOp::create(
          builder,
          vector::ExtractOp::create(builder, value, static_cast<int64_t>(lane)),
          address, access.getElementBytes());
  }
}

void Emitter::writeWords(const Access &access, const Words &words,
                         Values values, const Frame &frame) {
  unsigned lanes = frame.lanes;
  if (lanes > 1 && frame.getLaneStep(access.offset) != SizeExpr(access.width))
    return scatterWords(access, words, std::move(values), frame);

  Value all = values.front();
  if (lanes == 1 && words.count > 1) {
    all = vector::FromElementsOp::create(
        builder, VectorType::get(words.count, words.type), values);
  } else {
    // Each step weaves one more word in after those of the same lane.
    for (unsigned word = 1; word < words.count; ++word) {
      SmallVector<int64_t> picks;
      for (unsigned lane = 0; lane < lanes; ++lane) {
        llvm::append_range(picks, llvm::seq(lane * word, (lane + 1) * word));
        picks.push_back(lanes * word + lane);
      }
      all = vector::ShuffleOp::create(builder, all, values[word], picks);
    }
  }
  Value address = getAddress(access, emitSize(access.offset, frame));
  if (frame.mask)
    LLVM::MaskedStoreOp::create(builder, all, address,
                                widenMask(frame.mask, words.count),
                                getAlignment(access, frame));
  else
    LLVM::StoreOp::create(builder, all, address, getAlignment(access, frame),
                          /*isVolatile=*/false, /*isNonTemporal=*/streams);
}

/// Multiplies by 1 or -1, as the bit for this part of the element says.
Value Emitter::applySign(const Access &access, Operation *op, Value value,
                         const Frame &frame) {
  BlockArgument buffer = access.buffer;
  Type type = getRegisterType(getTensorType(buffer).getScalarType(), 1);
  if (!indexing.hasSigns(buffer) || type.isInteger(1))
    return value;
  SizeExpr part;
  if (kernel.isStridedPairs(buffer.getArgNumber()))
    part = indexing.collapse(getAccessedIndex(op).back(), op);
  Value bit = apply<arith::ShRUIOp>(signs.at(buffer.getArgNumber()),
                                    emitLaneSizes(part, frame));
  auto getFactor = [&](int64_t sign) {
    return getConstant(getScalarAttr(type, builder.getI64IntegerAttr(sign)),
                       getLanes(bit));
  };
  Value factor = arith::SelectOp::create(
      builder,
      arith::TruncIOp::create(
          builder, getVectorType(builder.getI1Type(), getLanes(bit)), bit),
      getFactor(-1), getFactor(1));
  return isa<FloatType>(type) ? apply<arith::MulFOp>(value, factor)
                              : apply<arith::MulIOp>(value, factor);
}

void Emitter::emitLoad(const Access &access, Frame &frame) {
  Words words = getWords(access);
  Values read = readWords(access, words, frame);
  for (auto [op, slot] : access.members) {
    auto load = cast<LoadOp>(op);
    Value value = read[slot >> words.isPair];
    auto word = [&](int32_t bits) {
      return getConstant(builder.getI32IntegerAttr(bits), 1);
    };
    if (words.isPair)
      value =
          fromBits(slot % 2 == 0 ? apply<arith::ShLIOp>(value, word(16))
                                 : apply<arith::AndIOp>(value, word(~0xFFFF)),
                   builder.getF32Type());
    else if (isWidened(load.getType()))
      value = fromBits(value, load.getType());
    else if (load.getType().isInteger(1))
      value = arith::CmpIOp::create(
          builder, arith::CmpIPredicate::ne, value,
          getConstant(builder.getI8IntegerAttr(0), getLanes(value)));
    frame.values[load] = applySign(access, load, value, frame);
  }
}

void Emitter::emitStore(const Access &access, const Frame &frame) {
  Words words = getWords(access);
  Type scalar = getTensorType(access.buffer).getScalarType();
  Values slots(access.width);
  for (auto [op, slot] : access.members) {
    auto store = cast<StoreOp>(op);
    slots[slot] = spread(
        applySign(access, store, frame.values.at(store.getValue()), frame),
        frame.lanes);
  }

  Values values;
  for (unsigned word = 0; word < words.count; ++word) {
    Value value = slots[word << words.isPair];
    if (words.isPair)
      value = apply<arith::OrIOp>(
          apply<arith::ShRUIOp>(toBits(value, builder.getF32Type()),
                                getConstant(builder.getI32IntegerAttr(16), 1)),
          toBits(slots[2 * word + 1], builder.getF32Type()));
    else if (isWidened(scalar))
      value = toBits(value, scalar);
    else if (scalar.isInteger(1))
      value = arith::ExtUIOp::create(
          builder, getVectorType(words.type, frame.lanes), value);
    values.push_back(value);
  }
  writeWords(access, words, std::move(values), frame);
}
