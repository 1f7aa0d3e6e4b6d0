// The frames below a noexcept function are unwound, and its own is not.
#include <cstdio>

struct T {
  int id;

  T(int n = 0) : id(n) { printf("+%d ", id); }

  T(const T &o) : id(o.id + 100) { printf("c%d ", id); }

  T &operator=(const T &o) {
    printf("=%d<%d ", id, o.id);
    id = o.id;
    return *this;
  }

  ~T() { printf("-%d ", id); }

  explicit operator bool() const { return id % 2; }
};

void g() {
  T c(3);
  throw 1;
}

void f() noexcept {
  T b(2);
  g();
}

int main() {
  T a(1);
  try {
    f();
  } catch (...) {
  }
}
