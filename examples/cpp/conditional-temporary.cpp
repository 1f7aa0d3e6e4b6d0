#include <cstdio>

struct Probe {
  Probe() { puts("build"); }
  ~Probe() { puts("destroy"); }
  bool works() const { return true; }
};

// The temporary outlives its arm of the &&, so a flag says whether to destroy it.
void test(bool enabled) {
  puts(enabled && Probe().works() ? "on" : "off");
}

int main() {
  test(false);
  test(true);
}
