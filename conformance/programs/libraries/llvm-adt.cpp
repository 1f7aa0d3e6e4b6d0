// LLVM's containers, numbers and errors.
#include <llvm/ADT/APFixedPoint.h>
#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/APSInt.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DynamicAPInt.h>
#include <llvm/ADT/FunctionExtras.h>
#include <llvm/ADT/IntervalMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/SmallSet.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

template class llvm::SmallVectorImpl<std::string>;
template class llvm::StringMap<std::string>;
template class llvm::MapVector<int, APSInt>;
template class llvm::IntervalMap<unsigned, unsigned>;

Expected<APSInt> evaluate(StringRef name, const DenseMap<APInt, SmallString<8>> &known, json::Value extra) {
  unique_function<std::string(APInt)> spell = [prefix = name.str()](APInt n) { return prefix + toString(n, 10, true); };
  scope_exit forget([&] { spell = nullptr; });
  SmallDenseMap<StringRef, SmallVector<APFloat, 2>> seen;
  SmallSet<std::string, 4> names;
  for (auto [index, entry] : enumerate(known)) {
    KnownBits bits = KnownBits::makeConstant(entry.first).zext(128).unionWith(KnownBits(128)).trunc(64);
    if (bits.hasConflict()) return createStringError(formatv("{0} at {1}", spell(bits.One), index).str());
    seen[entry.second].push_back(abs(maximum(APFloat(1.5), scalbn(APFloat(2.0), 3, APFloat::rmTowardZero))));
    names.insert(StringSwitch<std::string>(name).Case("a", "first").Default(spell(~bits.Zero.rotl(3) + 1)));
  }
  DynamicAPInt big = gcd(DynamicAPInt(6) * 7, lcm(ceilDiv(DynamicAPInt(9), DynamicAPInt(2)), DynamicAPInt(3)));
  extra = json::Object{{"names", json::Array(names)}, {"count", (SmallBitVector(9) | SmallBitVector(3)).count()}};
  return APSInt::get(int64_t(big)).extend(80) * APSInt::getMaxValue(80, false) % APSInt("7");
}

std::string describe(StringRef name) {
  Expected<APSInt> value = evaluate(name, DenseMap<APInt, SmallString<8>>(), nullptr);
  Error rest = handleErrors(joinErrors(value.takeError(), createFileError(name, createStringError("lost"))),
                            [](std::unique_ptr<StringError> error) -> Error { return Error(std::move(error)); },
                            [](const ECError &) {});
  SetVector<StringRef> parts(from_range, split(name, ','));
  return rest ? toString(std::move(rest)) : join(map_range(parts, [](StringRef part) { return part.upper(); }), "+");
}
