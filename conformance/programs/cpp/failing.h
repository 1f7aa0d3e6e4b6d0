#include <cstdio>

struct Ticket {
  int n;
  Ticket(int n) : n(n) { printf("+%d ", n); }
  Ticket(const Ticket &other) : n(other.n + 100) { printf("+%d ", n); }
  ~Ticket() { printf("-%d ", n); }
};

struct Commit {
  bool fails;
  int id() const { return 5; }
  ~Commit() noexcept(false) {
    printf("commit ");
    if (fails)
      throw 7;
  }
};

// Runs it with and without a destructor that throws.
void both(Ticket (*issue)(bool)) {
  for (int fails = 0; fails < 2; ++fails) {
    try {
      Ticket got = issue(fails);
      printf("got %d ", got.n);
    } catch (int) {
      printf("caught ");
    }
    puts("");
  }
}
