#include <cstdio>

struct Ticket {
  Ticket() noexcept { puts("issued"); }
  ~Ticket() { puts("returned"); }
};

struct Commit {
  ~Commit() noexcept(false) { throw 1; }
};

// Compile with Clang, and the ticket is never returned.
Ticket issue() {
  Commit commit;
  return Ticket();
}

int main() {
  try {
    Ticket ticket = issue();
  } catch (int) {
    puts("caught");
  }
}
