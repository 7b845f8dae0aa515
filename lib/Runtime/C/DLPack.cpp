//===- DLPack.cpp - Between DLPack's tensors and the runtime's ------------===//

#include "C/DLPack.h"

#include "C/Guard.h"

#include <bit>

using namespace argand;
using namespace argand::runtime;

/// In the order of `DType`.
static constexpr uint8_t codes[] = {
    ARGAND_DL_BOOL, kDLUInt,    kDLInt,    kDLInt,   kDLInt,
    kDLInt,         kDLFloat,   kDLBfloat, kDLFloat, kDLFloat,
    kDLComplex,     kDLComplex, kDLComplex};
static_assert(std::size(codes) == static_cast<size_t>(DType::Complex128) + 1);

/// Beyond any real tensor's, so that a stray number is not taken for a rank.
static constexpr int maxRank = 1024;

DLDataType runtime::toDLPack(DType dtype) {
  return {codes[static_cast<size_t>(dtype)],
          static_cast<uint8_t>(8 * getByteSize(dtype)), 1};
}

DLDevice runtime::toDLPack(Place place) {
  return {place.device == Device::CPU ? kDLCPU : kDLCUDA, place.ordinal};
}

/// C callers may store any number in the enum.
static int32_t getType(DLDevice device) {
  return std::bit_cast<int32_t>(device.device_type);
}

std::string runtime::printDevice(DLDevice device) {
  if (getType(device) == kDLCPU)
    return "cpu";
  if (getType(device) == kDLCUDA)
    return concat("cuda:", device.device_id);
  return concat("a device of DLPack type ", getType(device));
}

bool runtime::canReach(Place place, DLDevice device) {
  int32_t type = getType(device);
  if (place.device == Device::CPU)
    return type == kDLCPU || type == kDLCUDAHost;
  return type == kDLCUDAManaged ||
         (type == kDLCUDA && device.device_id == place.ordinal);
}

static std::optional<DType> findDType(DLDataType type) {
  for (size_t i = 0; i < std::size(codes); ++i)
    if (auto dtype = static_cast<DType>(i);
        codes[i] == type.code && toDLPack(dtype).bits == type.bits)
      return dtype;
  return std::nullopt;
}

/// Whether the distances between its elements leave room for the sums that the
/// runtime makes of them.
static bool hasSaneStrides(const TensorView &tensor) {
  __extension__ using Wide = __int128;
  constexpr Wide farthest = Wide{1} << 60;
  Wide reach = 0;
  for (size_t axis = 0; axis < tensor.strides.size(); ++axis) {
    Wide step = Wide{tensor.strides[axis]} * (tensor.shape[axis] - 1);
    reach += step < 0 ? -step : step;
    if (reach > farthest / getByteSize(tensor.dtype))
      return false;
  }
  return true;
}

Expected<TensorView> runtime::fromDLPack(const DLTensor &tensor, Place place) {
  if (!canReach(place, tensor.device))
    return refuse("is on ", printDevice(tensor.device), ", but it must be on ",
                  printDevice(toDLPack(place)));
  if (tensor.dtype.lanes != 1)
    return refuse("has a dtype of ", tensor.dtype.lanes,
                  " lanes, but it must have 1");
  std::optional<DType> dtype = findDType(tensor.dtype);
  if (!dtype)
    return refuse("has a dtype that Argand lacks, with DLPack code ",
                  tensor.dtype.code, " and ", tensor.dtype.bits, " bits");
  if (tensor.ndim < 0 || tensor.ndim > maxRank)
    return refuse("has the impossible rank ", tensor.ndim);
  if (tensor.ndim > 0 && !tensor.shape)
    return refuse("has a null shape");

  auto rank = static_cast<size_t>(tensor.ndim);
  TensorView view{nullptr, *dtype, {tensor.shape, rank}};
  if (!countBytes(*dtype, view.shape))
    return makeError(Error::Kind::Shape, "has the impossible shape ",
                     printShape(view.shape));
  if (view.isEmpty())
    return view;
  view.strides = {tensor.strides, tensor.strides ? rank : 0};
  if (!hasSaneStrides(view))
    return refuse("has the impossible strides ", printShape(view.strides));
  if (!tensor.data)
    return refuse("has null data");

  uintptr_t address = 0;
  if (__builtin_add_overflow(reinterpret_cast<uintptr_t>(tensor.data),
                             tensor.byte_offset, &address))
    return refuse("has the impossible byte_offset ", tensor.byte_offset);
  // C aligns a complex number as its parts, but a GPU loads both at once.
  bool byParts = isComplex(*dtype) && place.device == Device::CPU;
  size_t alignment = getByteSize(byParts ? getPart(*dtype) : *dtype);
  if (address % alignment != 0)
    return refuse("is misaligned: its data plus byte_offset must be a "
                  "multiple of ",
                  alignment, " bytes");
  view.data = reinterpret_cast<void *>(address);
  return view;
}

Managed runtime::toDLPack(Tensor tensor, Place place) {
  struct Owner {
    Tensor tensor;
    DLManagedTensor managed;
  };
  auto *owner = new Owner;
  Tensor &kept = owner->tensor;
  kept = std::move(tensor);
  owner->managed = {{kept.data, toDLPack(place),
                     static_cast<int>(kept.shape.size()), toDLPack(kept.dtype),
                     kept.shape.data(), kept.strides.data(), 0},
                    owner,
                    [](DLManagedTensor *self) {
                      if (self)
                        delete static_cast<Owner *>(self->manager_ctx);
                    }};
  return Managed(&owner->managed);
}
