#include <cstdio>

struct Part {
  int id;
  Part(int n) : id(n) {
    if (id == 3)
      throw id;
    printf("build %d\n", id);
  }
  ~Part() { printf("destroy %d\n", id); }
};

// If a member throws, those before it die, and ~Whole never runs.
struct Whole {
  Part a, b, c;
  Whole() : a(1), b(2), c(3) {}
  ~Whole() { puts("destroy the whole"); }
};

int main() {
  try {
    Whole whole;
  } catch (int id) {
    printf("part %d failed\n", id);
  }
}
