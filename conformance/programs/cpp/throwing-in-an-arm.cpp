// Members and temporaries in an arm die in reverse order. A copy for a handler may not throw.
#include <cstdio>
#include <utility>

#include "noisy.h"

struct Pair {
  M a, b;
};

M *fresh(bool k) { return k ? new M(M(12).id + 1) : nullptr; }

int main() {
  for (int k = 0; k < 2; k++) {
    try {
      Pair p = k ? Pair{M(1).id + 1, M(12).id + 1} : Pair{3, 4};
    } catch (int) {
      puts("pair");
    }
    try {
      fresh(k);
    } catch (int) {
      puts("new");
    }
    try {
      bool b = k && Pair{5, M(6).id + 1}.a.id && M(13).id;
    } catch (int) {
      puts("after");
    }
  }
  try {
    try {
      throw M(66);
    } catch (M copy) {
      puts("never");
    }
  } catch (int) {
    puts("nor this");
  }
}
