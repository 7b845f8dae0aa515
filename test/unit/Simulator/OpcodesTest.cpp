//===- OpcodesTest.cpp - Single instructions, against the PTX manual ------===//

#include "KernelFixture.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

using namespace argand::simulator;

namespace {
constexpr float inf = INFINITY, qnan = NAN;
constexpr float huge = std::numeric_limits<float>::max();
/// The least subnormal, the least normal, and the gap above 1.
constexpr float tiny = 0x1p-149F, least = 0x1p-126F, ulp = 0x1p-23F;
constexpr uint64_t top = uint64_t{1} << 63;

/// The bits of a register. As an answer, `qnan` stands for any NaN.
struct Value {
  template <std::integral Integer>
  constexpr Value(Integer value) : bits(value) {}
  constexpr Value(float value)
      : bits(std::bit_cast<uint32_t>(value)), isNaN(value != value) {}
  constexpr Value(double value)
      : bits(std::bit_cast<uint64_t>(value)), isNaN(value != value) {}

  uint64_t bits;
  bool isNaN = false;
};

struct Case {
  const char *name;
  std::initializer_list<Value> operands;
  Value answer;
  /// The registers' letters, result first, where the types do not give them.
  const char *registers = "";
};

class Opcodes : public KernelFixture {
protected:
  static char getLetter(std::string_view type) {
    if (type == "pred")
      return 'p';
    if (type.ends_with("64"))
      return 'd';
    return type.ends_with("16") || type.ends_with('8') ? 'h' : 'r';
  }

  static std::string getRegisters(const Case &test) {
    if (*test.registers)
      return test.registers;
    std::string_view name = test.name;
    size_t last = name.rfind('.'), before = name.rfind('.', last - 1);
    std::string letters(test.operands.size() + 1,
                        getLetter(name.substr(last + 1)));
    if (name.starts_with("cvt"))
      letters[0] = getLetter(name.substr(before + 1, last - before - 1));
    if (name.starts_with("setp") || name.starts_with("testp"))
      letters[0] = 'p';
    return letters;
  }

  uint64_t compute(const Case &test) {
    std::string letters = getRegisters(test), body;
    std::string line = std::string(test.name) + " %" + letters[0] + "0";
    size_t number = 0;
    for (Value operand : test.operands) {
      std::memcpy(&input[2 * ++number], &operand.bits, 8);
      // Each operand is loaded at every width.
      std::string n = std::to_string(number);
      for (const char *load : {"b16 %h", "b32 %r", "b64 %d"})
        body.append("ld.").append(load).append(n).append(", [%in+").append(
            std::to_string(8 * number) + "]; ");
      body.append("setp.ne.b32 %p").append(n).append(", %r" + n + ", 0; ");
      line += std::string(", %") + letters[number] + n;
    }
    const char *widen = letters[0] == 'p'   ? "selp.b64 %d0, 1, 0, %p0;"
                        : letters[0] == 'h' ? "cvt.u64.u16 %d0, %h0;"
                        : letters[0] == 'r' ? "cvt.u64.u32 %d0, %r0;"
                                            : "";
    EXPECT_EQ(run(body + line + "; " + widen + " st.b64 [%out], %d0;"), "");
    return uint64_t{output[1]} << 32 | output[0];
  }

  void check(std::initializer_list<Case> cases) {
    for (const Case &test : cases) {
      char letter = getRegisters(test)[0];
      uint64_t mask = letter == 'd'   ? UINT64_MAX
                      : letter == 'r' ? UINT32_MAX
                                      : UINT16_MAX;
      uint64_t got = compute(test);
      bool isNaN = letter == 'd'
                       ? std::isnan(std::bit_cast<double>(got))
                       : std::isnan(std::bit_cast<float>(uint32_t(got)));
      if (test.answer.isNaN ? !isNaN : got != (test.answer.bits & mask))
        ADD_FAILURE() << test.name << " in row " << &test - cases.begin()
                      << " gives 0x" << std::hex << got << ", not 0x"
                      << (test.answer.bits & mask);
    }
  }

  /// The answers are for `.rn`, `.rz`, `.rm` and `.rp`, which replace the "?".
  void checkRounding(std::string name, std::initializer_list<Value> operands,
                     std::array<Value, 4> answers) {
    size_t at = name.find('?');
    for (size_t mode = 0; mode < 4; ++mode) {
      name[at] = "nzmp"[mode];
      check({{name.c_str(), operands, answers[mode]}});
    }
  }

  /// Fails unless the errors are within the bound, and some use up a quarter of
  /// it and are not those of rounding to nearest.
  template <typename Exact, typename Bound>
  void checkError(const char *name, float from, float to, Exact exact,
                  Bound bound) {
    bool divides = std::string_view(name).starts_with("div");
    double lowest = 0, highest = 0;
    unsigned perturbed = 0;
    for (int i = 0; i < 200; ++i) {
      float x = from + (to - from) * static_cast<float>(i) / 199;
      auto got = std::bit_cast<float>(static_cast<uint32_t>(
          divides ? compute({name, {1.F, x}, 0}) : compute({name, {x}, 0})));
      double answer = exact(double{x}), error = (got - answer) / bound(answer);
      ASSERT_LE(std::abs(error), 1) << name << " of " << x;
      lowest = std::min(lowest, error);
      highest = std::max(highest, error);
      perturbed += got != static_cast<float>(answer);
    }
    EXPECT_LT(lowest, -0.25) << name;
    EXPECT_GT(highest, 0.25) << name;
    EXPECT_GT(perturbed, 20U) << name;
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

TEST_F(Opcodes, IntegerArithmetic) {
  check({
      {"add.s32", {INT32_MAX, 1}, INT32_MIN},
      {"add.u16", {0xFFFF, 2}, 1},
      {"add.s64", {0xFFFFFFFF, 1}, 0x100000000},
      {"add.u16x2", {0x0001FFFF, 0x00020001}, 0x00030000},
      {"sub.s32", {3, 5}, -2},
      {"mul.lo.s32", {-3, 5}, -15},
      {"mul.hi.s32", {-3, 5}, -1},
      {"mul.hi.u32", {-3, 5}, 4},
      {"mul.hi.u64", {-1, -1}, -2},
      {"mul.hi.s64", {top, top}, top >> 1},
      {"mul.hi.s64", {top, 2}, -1},
      {"mul.wide.s32", {-3, 5}, -15, "drr"},
      {"mul.wide.u32", {-1, 2}, 0x1FFFFFFFE, "drr"},
      {"mul.wide.s16", {-300, 300}, -90000, "rhh"},
      {"mad.lo.s32", {-3, 5, 20}, 5},
      {"mad.hi.u32", {-1, 16, 1}, 16},
      {"mad.wide.s32", {-1, 2, 0x100000000}, 0xFFFFFFFE, "drrd"},
      {"div.s32", {-7, 2}, -3},
      {"div.u32", {-7, 2}, 0x7FFFFFFC},
      {"div.u64", {-1, 0x100000000}, 0xFFFFFFFF},
      {"div.s64", {top, -1}, top},
      {"rem.s32", {-7, 2}, -1},
      {"rem.u32", {-7, 10}, 9},
      {"neg.s32", {5}, -5},
      {"abs.s16", {-5}, 5},
      {"abs.s32", {INT32_MIN}, INT32_MIN},
      {"min.s32", {-1, 1}, -1},
      {"min.u32", {-1, 1}, 1},
      {"max.s64", {-1, 1}, 1},
      {"max.u64", {-1, 1}, -1},
      {"min.s16x2", {0xFFFF0005, 0x0001FFFE}, 0xFFFFFFFE},
      {"max.s16x2", {0xFFFF0005, 0x0001FFFE}, 0x00010005},
  });
}

TEST_F(Opcodes, DivisionByZeroGoesOn) {
  EXPECT_EQ(run("mov.b32 %r1, 0; div.s32 %r0, 1, %r1; rem.u32 %r0, 1, %r1;"),
            "");
}

TEST_F(Opcodes, Bits) {
  check({
      {"and.b32", {12, 10}, 8},
      {"or.b64", {top, 1}, top + 1},
      {"xor.b16", {12, 10}, 6},
      {"not.b32", {1}, -2},
      {"shl.b32", {3, 31}, 0x80000000},
      {"shl.b32", {1, 32}, 0},
      {"shl.b64", {1, 63}, top, "ddr"},
      {"shl.b64", {1, 64}, 0, "ddr"},
      {"shr.u32", {-8, 1}, 0x7FFFFFFC},
      {"shr.b32", {-8, 33}, 0},
      {"shr.s32", {-8, 1}, -4},
      {"shr.s16", {-8, 0x10000}, -1, "hhr"},
      {"shr.s64", {top, 200}, -1, "ddr"},
      {"shf.l.wrap.b32", {0x12345678, 0x9ABCDEF0, 40}, 0xBCDEF012},
      {"shf.l.clamp.b32", {0x12345678, 0x9ABCDEF0, 40}, 0x12345678},
      {"shf.r.wrap.b32", {0x12345678, 0x9ABCDEF0, 40}, 0xF0123456},
      {"shf.r.clamp.b32", {0x12345678, 0x9ABCDEF0, 40}, 0x9ABCDEF0},
      {"bfe.u32", {0xABCD, 4, 8}, 0xBC},
      {"bfe.s32", {0xABCD, 4, 8}, -0x44},
      {"bfe.s32", {-1, 4, 0}, 0},
      {"bfe.u32", {0x80000000, 28, 8}, 8},
      {"bfe.s32", {0x80000000, 28, 8}, -8},
      {"bfe.s32", {0x80000000, 40, 1}, -1},
      {"bfe.u64", {top, 60, 4}, 8, "ddrr"},
      {"bfi.b32", {0xFAB, 0x11111111, 4, 8}, 0x11111AB1},
      {"bfi.b32", {0xFF, 1, 28, 8}, 0xF0000001},
      {"bfi.b32", {0xFF, 1, 4, 0}, 1},
      {"bfi.b64", {0xFF, 1, 64, 8}, 1, "dddrr"},
      {"prmt.b32", {0x33221100, 0x77665544, 0x0527}, 0x00552277},
      {"prmt.b32", {0x00007F80, 0, 0x9180}, 0x007FFF80},
      {"brev.b32", {6}, 0x60000000},
      {"brev.b64", {1}, top},
      {"clz.b32", {0}, 32},
      {"clz.b32", {0x10000}, 15},
      {"clz.b64", {1}, 63, "rd"},
      {"popc.b32", {-1}, 32},
      {"popc.b64", {top + 5}, 3, "rd"},
  });
}

TEST_F(Opcodes, Carries) {
  // Each is a sum over three words, which end up in %r0, %r1 and %r2.
  const std::pair<const char *, Words> cases[] = {
      {"add.cc.u32 %r0, -1, 2; addc.cc.u32 %r1, -1, 0; addc.u32 %r2, 4, 0;",
       {1, 0, 5}},
      {"add.cc.s32 %r0, -2, 1; addc.cc.s32 %r1, 1, 1; addc.s32 %r2, 4, 0;",
       {~0U, 2, 4}},
      {"sub.cc.u32 %r0, 0, 1; subc.cc.u32 %r1, 0, 0; subc.u32 %r2, 4, 1;",
       {~0U, ~0U, 2}},
      {"mad.lo.cc.u32 %r0, -1, -1, -1; madc.hi.cc.u32 %r1, -1, -1, 1;"
       "madc.lo.u32 %r2, 2, 3, 0;",
       {0, 0, 7}},
      // Without `.cc` the flag stays as it was.
      {"add.cc.u64 %d0, -1, 1; addc.u32 %r0, 0, 0; add.u32 %r1, 0, 0;"
       "addc.u32 %r2, 0, 0;",
       {1, 0, 1}},
  };
  for (const auto &[body, answer] : cases) {
    EXPECT_EQ(run(std::string(body) + "st.v4.b32 [%out], {%r0, %r1, %r2, %t};"),
              "");
    EXPECT_EQ(getOutput(3), answer) << body;
  }
}

TEST_F(Opcodes, IntegerComparisons) {
  // For (-1, 1), (1, 1) and (1, -1).
  const std::pair<const char *, std::string_view> cases[] = {
      {"setp.eq.b32", "010"}, {"setp.ne.b64", "101"}, {"setp.lt.s32", "100"},
      {"setp.le.s16", "110"}, {"setp.gt.s64", "001"}, {"setp.ge.s32", "011"},
      {"setp.lt.u32", "001"}, {"setp.lo.u32", "001"}, {"setp.ls.u16", "011"},
      {"setp.hi.u64", "100"}, {"setp.hs.u32", "110"}};
  for (auto [name, truth] : cases)
    check({{name, {-1, 1}, truth[0] == '1'},
           {name, {1, 1}, truth[1] == '1'},
           {name, {1, -1}, truth[2] == '1'}});
}

TEST_F(Opcodes, PredicatesAndMoves) {
  check({
      {"and.pred", {1, 0}, 0},
      {"and.pred", {1, 1}, 1},
      {"or.pred", {0, 1}, 1},
      {"xor.pred", {1, 1}, 0},
      {"not.pred", {1}, 0},
      {"not.pred", {0}, 1},
      {"mov.pred", {1}, 1},
      {"mov.f64", {-2.5}, -2.5},
      {"selp.b32", {4, 5, 1}, 4, "rrrp"},
      {"selp.f64", {4., 5., 0}, 5., "dddp"},
  });
  EXPECT_EQ(evaluate("mov.b16 %h0, 0x1234; mov.b16 %h1, -1;"
                     "mov.b32 %r0, {%h1, %h0};"),
            Words{0x1234FFFF});
  EXPECT_EQ(evaluate("mov.b64 %d0, 0d3FF0000000000001; mov.b64 {_, %r0}, %d0;"),
            Words{0x3FF00000});
  EXPECT_EQ(evaluate("mov.b64 %d0, 0x0004000300020001;"
                     "mov.b64 {%h0, %h1, %h2, %h3}, %d0;"
                     "mov.b32 %r0, {%h3, %h1};"),
            Words{0x00020004});
  EXPECT_EQ(evaluate("add.u32 %r0, 010, 0x10U;"), Words{24});
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

TEST_F(Opcodes, FloatArithmetic) {
  check({
      {"add.f32", {1.5F, 2.F}, 3.5F},
      {"add.f32", {inf, -inf}, qnan},
      {"sub.f64", {1.5, 2.}, -.5},
      {"mul.f32", {-0.F, 2.F}, -0.F},
      {"mul.f64", {0., double{inf}}, qnan},
      {"fma.rn.f32", {1 + ulp, 1 - ulp, -1.F}, -0x1p-46F},
      {"mad.rn.f32", {1 + ulp, 1 - ulp, -1.F}, -0x1p-46F},
      {"fma.rn.f64", {1 + 0x1p-52, 1 - 0x1p-52, -1.}, -0x1p-104},
      // The product is a tie, which an addend far below a double's last digit
      // must break.
      {"fma.rn.f32", {24929.F, 673.F, 0x1p-60F}, 16777218.F},
      {"fma.rn.f32", {24929.F, 673.F, 0.F}, 16777216.F},
      {"div.rn.f32", {-1.F, 0.F}, -inf},
      {"div.rn.f32", {0.F, 0.F}, qnan},
      {"rcp.rn.f64", {4.}, .25},
      {"sqrt.rn.f32", {-0.F}, -0.F},
      {"sqrt.rn.f64", {-1.}, qnan},
      {"neg.f32", {0.F}, -0.F},
      {"abs.f64", {-2.}, 2.},
      {"abs.f32", {qnan}, qnan},
      {"copysign.f32", {-0.F, 2.F}, -2.F},
      {"copysign.f64", {1., -2.}, 2.},
      {"copysign.f32", {0xFFC00000, 2.F}, -2.F},
      {"copysign.f32", {-1.F, 0x7FC00001}, 0xFFC00001},
      {"min.f32", {1.F, 2.F}, 1.F},
      {"max.f64", {1., 2.}, 2.},
      {"min.f32", {0.F, -0.F}, -0.F},
      {"max.f32", {-0.F, 0.F}, 0.F},
      {"min.f32", {qnan, 2.F}, 2.F},
      {"max.f64", {2., double{qnan}}, 2.},
      // A signaling NaN loses as a quiet one does.
      {"min.f32", {0x7F800001, 2.F}, 2.F},
      {"max.f64", {2., 0x7FF0000000000001}, 2.},
      {"max.f32", {qnan, qnan}, qnan},
      {"min.NaN.f32", {qnan, 2.F}, 0x7FFFFFFF},
      {"max.NaN.f32", {2.F, qnan}, 0x7FFFFFFF},
      {"max.NaN.f32", {2.F, 1.F}, 2.F},
  });
}

TEST_F(Opcodes, RoundingModes) {
  float up = 1 + ulp;
  checkRounding("add.r?.f32", {1.F, ulp / 2}, {1.F, 1.F, 1.F, up});
  checkRounding("add.r?.f32", {up, ulp / 2}, {up + ulp, up, up, up + ulp});
  checkRounding("add.r?.f32", {-1.F, -tiny}, {-1.F, -1.F, -up, -1.F});
  checkRounding("sub.r?.f32", {1.F, 1.F}, {0.F, 0.F, -0.F, 0.F});
  checkRounding("add.r?.f64", {1., 0x1p-60}, {1., 1., 1., 1 + 0x1p-52});
  checkRounding("mul.r?.f32", {huge, 2.F}, {inf, huge, huge, inf});
  checkRounding("mul.r?.f32", {huge, -2.F}, {-inf, -huge, -inf, -huge});
  checkRounding("mul.r?.f32", {tiny, .5F}, {0.F, 0.F, 0.F, tiny});
  checkRounding("mul.r?.f32", {tiny, -tiny}, {-0.F, -0.F, -tiny, -0.F});
  checkRounding("fma.r?.f32", {1.F, 1.F, -tiny},
                {1.F, 1 - ulp / 2, 1 - ulp / 2, 1.F});
  checkRounding("fma.r?.f64", {-1., 1., -0x1p-99},
                {-1., -1., -1 - 0x1p-52, -1.});
  checkRounding("div.r?.f32", {1.F, 3.F},
                {0x3EAAAAAB, 0x3EAAAAAA, 0x3EAAAAAA, 0x3EAAAAAB});
  checkRounding("rcp.r?.f32", {-3.F},
                {0xBEAAAAAB, 0xBEAAAAAA, 0xBEAAAAAB, 0xBEAAAAAA});
  checkRounding("sqrt.r?.f32", {2.F},
                {0x3FB504F3, 0x3FB504F3, 0x3FB504F3, 0x3FB504F4});
  checkRounding("sqrt.r?.f64", {2.},
                {0x3FF6A09E667F3BCD, 0x3FF6A09E667F3BCC, 0x3FF6A09E667F3BCC,
                 0x3FF6A09E667F3BCD});
}

TEST_F(Opcodes, FlushingAndSaturation) {
  check({
      {"add.f32", {tiny, tiny}, 2 * tiny},
      {"add.ftz.f32", {least, tiny}, least},
      {"mul.f32", {least, -.5F}, -least / 2},
      {"mul.ftz.f32", {least, -.5F}, -0.F},
      {"fma.rn.ftz.f32", {tiny, 0x1p100F, 0.F}, 0.F},
      {"div.rn.ftz.f32", {1.F, -tiny}, -inf},
      {"sqrt.rn.ftz.f32", {-tiny}, -0.F},
      {"neg.ftz.f32", {tiny}, -0.F},
      {"abs.ftz.f32", {-tiny}, 0.F},
      {"max.ftz.f32", {tiny, -1.F}, 0.F},
      {"setp.eq.f32", {tiny, 0.F}, 0},
      {"setp.eq.ftz.f32", {tiny, 0.F}, 1},
      {"add.sat.f32", {.75F, .75F}, 1.F},
      {"sub.sat.f32", {.25F, .75F}, 0.F},
      {"mul.sat.f32", {.5F, .5F}, .25F},
      {"fma.rn.sat.f32", {inf, 0.F, 1.F}, 0.F},
  });
}

TEST_F(Opcodes, HalfPrecision) {
  // 1 is 0x3C00 as an f16 and 0x3F80 as a bf16.
  check({
      {"add.f16", {0x3C00, 0x4000}, 0x4200},
      {"add.rn.f16", {0x3C00, 0x1000}, 0x3C00},
      {"add.rn.f16", {0x3C01, 0x1000}, 0x3C02},
      {"add.f16", {0x7BFF, 0x4C00}, 0x7C00},
      {"add.f16", {0x7C00, 0xFC00}, 0x7FFF},
      {"add.f16", {0x03FF, 1}, 0x0400},
      {"add.ftz.f16", {0x0400, 1}, 0x0400},
      {"add.sat.f16", {0x3C00, 0x3C00}, 0x3C00},
      {"mul.f16", {0x0400, 0x3800}, 0x0200},
      {"fma.rn.f16", {0x3C01, 0x3C01, 0xBC02}, 0x0010},
      {"neg.f16", {0x3C00}, 0xBC00},
      {"min.f16", {0x7E00, 0x3C00}, 0x3C00},
      {"setp.lt.f16", {0xBC00, 1}, 1},
      {"add.rn.bf16", {0x3F80, 0x3B80}, 0x3F80},
      {"add.rn.bf16", {0x3F81, 0x3B80}, 0x3F82},
      {"fma.rn.bf16", {0x3F81, 0x3F81, 0xBF82}, 0x3880},
      {"add.rn.f32.bf16", {0x3F80, 0x34000000}, 0x3F800001, "rhr"},
      {"sub.rn.f32.f16", {0x4000, 0x3F000000}, 0x3FC00000, "rhr"},
      {"fma.rn.f32.f16", {0x4000, 0x4200, 0x3F800000}, 0x40E00000, "rhhr"},
      {"mul.bf16", {0x7F7F, 0x4000}, 0x7F80},
      {"max.NaN.bf16", {0x7FC0, 0x3F80}, 0x7FFF},
      {"setp.gt.bf16", {0x4000, 0x3F80}, 1},
      {"add.f16x2", {0x3C004000, 0x3C00C400}, 0x4000C000},
      {"sub.bf16x2", {0x40003F80, 0x3F804000}, 0x3F80BF80},
      {"mul.f16x2", {0x7C004000, 0x00004200}, 0x7FFF4600},
      {"fma.rn.bf16x2", {0x40004040, 0x40004000, 0x3F80BF80}, 0x40A040A0},
      {"neg.bf16x2", {0x3F80C000}, 0xBF804000},
      {"abs.f16x2", {0xBC00C000}, 0x3C004000},
      {"max.f16x2", {0x3C004400, 0x40004200}, 0x40004400},
  });
}

TEST_F(Opcodes, FloatComparisons) {
  // For less, equal, greater and unordered.
  const std::pair<std::string, std::string_view> cases[] = {
      {"eq", "0100"},  {"ne", "1010"},  {"lt", "1000"},  {"le", "1100"},
      {"gt", "0010"},  {"ge", "0110"},  {"equ", "0101"}, {"neu", "1011"},
      {"ltu", "1001"}, {"leu", "1101"}, {"gtu", "0011"}, {"geu", "0111"},
      {"num", "1110"}, {"nan", "0001"}};
  for (const auto &[mode, truth] : cases) {
    std::string name = "setp." + mode + ".f32";
    check({{name.c_str(), {-2.F, 1.F}, truth[0] == '1'},
           {name.c_str(), {-0.F, 0.F}, truth[1] == '1'},
           {name.c_str(), {inf, 1.F}, truth[2] == '1'},
           {name.c_str(), {1.F, qnan}, truth[3] == '1'}});
  }
}

TEST_F(Opcodes, PackedComparisonsGiveTwoPredicates) {
  // The first is that of the lower halves.
  for (auto [name, answer] : {std::pair("setp.lt.f16x2", 1U),
                              {"setp.gt.bf16x2", 2},
                              {"setp.ne.f16x2", 3}})
    EXPECT_EQ(
        evaluate(
            std::string("mov.b32 %r1, 0x40003C00; mov.b32 %r2, 0x3C004000;") +
            name +
            " %p0|%p1, %r1, %r2; selp.b32 %r0, 1, 0, %p0;"
            "@%p1 add.u32 %r0, %r0, 2;"),
        Words{answer})
        << name;
}

TEST_F(Opcodes, Classification) {
  // The manual counts zero as normal.
  const float values[] = {0, tiny, least, -inf, qnan};
  const std::pair<const char *, std::string_view> cases[] = {
      {"testp.finite.f32", "11100"}, {"testp.infinite.f32", "00010"},
      {"testp.number.f32", "11110"}, {"testp.notanumber.f32", "00001"},
      {"testp.normal.f32", "10100"}, {"testp.subnormal.f32", "01000"}};
  for (auto [name, truth] : cases)
    for (size_t i = 0; i < truth.size(); ++i)
      check({{name, {values[i]}, truth[i] == '1'}});
  check({{"testp.subnormal.f64", {0x1p-1030}, 1},
         {"testp.subnormal.f64", {double{tiny}}, 0}});
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

TEST_F(Opcodes, ConversionsBetweenIntegers) {
  check({
      {"cvt.s64.s32", {-2}, -2},
      {"cvt.u64.s32", {-2}, -2},
      {"cvt.s64.u32", {-2}, 0xFFFFFFFE},
      {"cvt.u16.u32", {0x12345}, 0x2345},
      {"cvt.s32.s8", {0x180}, -128},
      {"cvt.s8.s32", {0x180}, -128},
      {"cvt.u32.u8", {0x180}, 128},
      {"cvt.sat.u8.s32", {-5}, 0},
      {"cvt.sat.u8.s32", {300}, 255},
      {"cvt.sat.s16.s64", {top}, -32768},
      {"cvt.sat.s64.u64", {-1}, INT64_MAX},
  });
}

TEST_F(Opcodes, ConversionsToIntegers) {
  checkRounding("cvt.r?i.s32.f32", {2.5F}, {2, 2, 2, 3});
  checkRounding("cvt.r?i.s64.f64", {-3.5}, {-4, -3, -4, -3});
  checkRounding("cvt.r?i.f32.f32", {-.5F}, {-0.F, -0.F, -1.F, -0.F});
  check({
      {"cvt.rzi.s32.f32", {3e9F}, INT32_MAX},
      {"cvt.rzi.s32.f32", {-inf}, INT32_MIN},
      {"cvt.rzi.u32.f32", {-1.F}, 0},
      {"cvt.rzi.s64.f64", {0x1p63}, INT64_MAX},
      {"cvt.rzi.u64.f64", {0x1p63}, top},
      {"cvt.rzi.u64.f32", {inf}, UINT64_MAX},
      {"cvt.rzi.s16.f16", {0x7BFF}, INT16_MAX},
      {"cvt.rzi.s32.f32", {qnan}, 0},
      {"cvt.rzi.s32.f64", {double{qnan}}, INT32_MIN},
      {"cvt.rzi.u64.f32", {qnan}, top},
      {"cvt.rpi.s32.f32", {tiny}, 1},
      {"cvt.rpi.ftz.s32.f32", {tiny}, 0},
  });
}

TEST_F(Opcodes, ConversionsToFloats) {
  checkRounding("cvt.r?.f32.s32", {-16777217},
                {-16777216.F, -16777216.F, -16777218.F, -16777216.F});
  checkRounding("cvt.r?.f32.s32", {0}, {0.F, 0.F, 0.F, 0.F});
  checkRounding("cvt.r?.f64.s64", {0}, {0., 0., 0., 0.});
  checkRounding("cvt.r?.f64.u64", {-1},
                {0x1p64, 0x1p64 - 2048, 0x1p64 - 2048, 0x1p64});
  checkRounding("cvt.r?.f32.f64", {1 + 0x1p-24}, {1.F, 1.F, 1.F, 1 + ulp});
  checkRounding("cvt.r?.f16.f32", {65520.F}, {0x7C00, 0x7BFF, 0x7BFF, 0x7C00});
  checkRounding("cvt.r?.f16.f32", {-0x3p-25F},
                {0x8002, 0x8001, 0x8002, 0x8001});
  checkRounding("cvt.r?.bf16.f32", {0x3F818000},
                {0x3F82, 0x3F81, 0x3F81, 0x3F82});
  check({
      // Rounding by way of a wider float would take these for ties.
      {"cvt.rn.f32.u64", {top + (top >> 24) + 1}, 0x1.000002p63F},
      {"cvt.rn.f16.f64", {1 + 0x1p-11 + 0x1p-40}, 0x3C01},
      {"cvt.rn.f64.s64", {-1}, -1.},
      {"cvt.rn.f32.u32", {-1}, 0x1p32F},
      {"cvt.rn.f16.s16", {-2}, 0xC000},
      {"cvt.f64.f32", {tiny}, 0x1p-149},
      {"cvt.f32.f16", {0x8001}, -0x1p-24F},
      {"cvt.f32.f16", {0xFC00}, -inf},
      {"cvt.f32.f16", {0x7C01}, qnan},
      {"cvt.f32.bf16", {0xC049}, 0xC0490000},
      {"cvt.rn.f16.f32", {qnan}, 0x7FFF},
      {"cvt.rn.bf16.f32", {0x7F800001}, 0x7FFF},
      {"cvt.rn.f16x2.f32", {1.F, -2.F}, 0x3C00C000},
      {"cvt.rn.bf16x2.f32", {1.F, -2.F}, 0x3F80C000},
      {"cvt.sat.f32.f32", {1.5F}, 1.F},
      {"cvt.sat.f32.f32", {qnan}, 0.F},
      // `.ftz` applies to f32 inputs and results only.
      {"cvt.ftz.f64.f32", {-tiny}, -0.},
      {"cvt.rn.ftz.f32.f64", {0x1p-130}, 0.F},
      {"cvt.rn.ftz.f16.f32", {0x1p-24F}, 1},
      {"cvt.ftz.f32.f16", {1}, 0x1p-24F},
  });
}

//===----------------------------------------------------------------------===//
// Approximations
//===----------------------------------------------------------------------===//

TEST_F(Opcodes, ApproximationsUseTheirDocumentedError) {
  auto ulps = [](int count) {
    return [=](double y) { return std::ldexp(count, std::ilogb(y) - 23); };
  };
  auto relative = [](double log) {
    return [=](double y) { return std::abs(y) * std::exp2(log); };
  };
  auto absolute = [](double log) {
    return [=](double) { return std::exp2(log); };
  };
#define OF(expression) [](double x) { return expression; }
  checkError("rcp.approx.f32", .1F, 50, OF(1 / x), ulps(1));
  checkError("div.approx.f32", .1F, 50, OF(1 / x), ulps(2));
  checkError("div.full.f32", .1F, 50, OF(1 / x), ulps(2));
  checkError("ex2.approx.f32", -20, 20, OF(std::exp2(x)), ulps(2));
  checkError("sqrt.approx.f32", .1F, 50, OF(std::sqrt(x)), relative(-23));
  checkError("rsqrt.approx.f32", .1F, 50, OF(1 / std::sqrt(x)),
             relative(-22.9));
  checkError("lg2.approx.f32", .6F, 1.9F, OF(std::log2(x)), absolute(-22));
  checkError("lg2.approx.f32", 2, 1000, OF(std::log2(x)), relative(-22));
  checkError("sin.approx.f32", -6, 6, OF(std::sin(x)), absolute(-20.5));
  checkError("cos.approx.f32", -6, 6, OF(std::cos(x)), absolute(-20.5));
  checkError("tanh.approx.f32", -4, 4, OF(std::tanh(x)), relative(-11));
#undef OF
}

TEST_F(Opcodes, ApproximationsOfSpecialValues) {
  const float values[] = {-inf, -0.F, 0, inf, qnan};
  const std::pair<const char *, std::array<float, 5>> cases[] = {
      {"rcp.approx.f32", {-0.F, -inf, inf, 0, qnan}},
      {"sqrt.approx.f32", {qnan, -0.F, 0, inf, qnan}},
      {"rsqrt.approx.f32", {qnan, -inf, inf, 0, qnan}},
      {"lg2.approx.f32", {qnan, -inf, -inf, inf, qnan}},
      {"ex2.approx.f32", {0, 1, 1, inf, qnan}},
      {"sin.approx.f32", {qnan, -0.F, 0, qnan, qnan}},
      {"cos.approx.f32", {qnan, 1, 1, qnan, qnan}},
      {"tanh.approx.f32", {-1, -0.F, 0, 1, qnan}}};
  for (const auto &[name, answers] : cases)
    for (size_t i = 0; i < answers.size(); ++i)
      check({{name, {values[i]}, answers[i]}});
  check({
      {"rcp.approx.ftz.f32", {-tiny}, -inf},
      {"lg2.approx.ftz.f32", {tiny}, -inf},
      {"ex2.approx.ftz.f32", {-130.F}, 0.F},
      {"ex2.approx.f32", {200.F}, inf},
      {"ex2.approx.f16x2", {0xFC000000}, 0x00003C00},
      {"tanh.approx.bf16x2", {0xFF807F80}, 0xBF803F80},
      {"div.approx.f32", {0x1p127F, 0x1p127F}, 0.F},
      {"div.approx.f32", {inf, 0x1p127F}, qnan},
      {"rcp.approx.ftz.f64", {0x1p-1030}, double{inf}},
      {"rsqrt.approx.ftz.f64", {double{qnan}}, 0x7FFFFFFF00000000},
  });
}

TEST_F(Opcodes, ApproximateDoublesHaveOnlyAnUpperWord) {
  for (double x : {.3, 3., 7e100})
    for (auto [name, exact] : {std::pair("rcp.approx.ftz.f64", 1 / x),
                               {"rsqrt.approx.ftz.f64", 1 / std::sqrt(x)}}) {
      uint64_t bits = compute({name, {x}, 0});
      EXPECT_EQ(bits & UINT32_MAX, 0U) << name;
      EXPECT_NEAR(std::bit_cast<double>(bits) / exact, 1, 0x1p-19) << name;
    }
}

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

TEST_F(Opcodes, AtomicsReturnTheOldValueAndLeaveTheNew) {
  const struct {
    std::string name, operands;
    Value before, after;
  } cases[] = {
      {"add.u32", "3", -1, 2},
      {"min.s32", "-3", 2, -3},
      {"min.u32", "-3", 2, 2},
      {"max.s32", "-3", 2, 2},
      {"max.u32", "-3", 2, -3},
      {"and.b32", "10", 12, 8},
      {"or.b32", "10", 12, 14},
      {"xor.b32", "10", 12, 6},
      {"exch.b32", "10", 12, 10},
      {"cas.b32", "-1, 7", -1, 7},
      {"cas.b32", "10, 7", 12, 12},
      {"relaxed.gpu.global.add.f32", "0f3F800000", 1.5F, 2.5F},
      {"global.add.f32", "0f00000001", tiny, 0.F},
      {"add.noftz.f16x2", "%r1", 0x3C000001, 0x40000002},
  };
  for (const auto &[name, operands, before, after] : cases) {
    auto old = static_cast<uint32_t>(before.bits);
    std::string body = "mov.b32 %r1, " + std::to_string(old);
    body.append("; st.b32 [%out+4], %r1; atom.").append(name);
    evaluate(body.append(" %r0, [%out+4], ").append(operands).append(";"));
    EXPECT_EQ(getOutput(2), (Words{old, static_cast<uint32_t>(after.bits)}))
        << name;
  }
  EXPECT_EQ(run("st.b64 [%out], 0xFFFFFFFF; red.global.add.u64 [%out], 2;"),
            "");
  EXPECT_EQ(getOutput(2), (Words{1, 1}));
  // Shared memory keeps subnormals.
  EXPECT_EQ(evaluate(".shared .f32 s; st.shared.b32 [s], 1;"
                     "red.shared.add.f32 [s], 0f00000001;"
                     "ld.shared.b32 %r0, [s];"),
            Words{2});
}

TEST_F(Opcodes, WideAtomicsTakeAnyScopeAndOrder) {
  const struct {
    std::string name, operands;
    Value before, after;
  } cases[] = {
      {"atom.global.add.f64 %d0,", "0d3FF0000000000000", 1.5, 2.5},
      {"red.relaxed.sys.global.add.f64", "0d0000000000000001", 0., 0x1p-1074},
      {"atom.cluster.global.add.u64 %d0,", "-3", top, top - 3},
      {"atom.global.max.s64 %d0,", "1", top, 1},
      {"red.release.gpu.global.max.s64", "-1", 2, 2},
      {"atom.acq_rel.cta.global.cas.b64 %d0,", "5, -1", 5, -1},
      {"atom.acquire.sys.global.cas.b64 %d0,", "5, -1", top + 5, top + 5},
  };
  for (const auto &[name, operands, before, after] : cases) {
    std::string body = "st.relaxed.gpu.global.b64 [%out], ";
    body.append(std::to_string(before.bits)).append("; ").append(name);
    body.append(" [%out], ").append(operands);
    EXPECT_EQ(run(body + "; ld.acquire.sys.global.b64 %d1, [%out];"), "");
    EXPECT_EQ(uint64_t{output[1]} << 32 | output[0], after.bits) << name;
  }
}
