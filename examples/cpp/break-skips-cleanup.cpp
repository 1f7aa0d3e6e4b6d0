#include <cstdio>

struct Lock {
  Lock() { puts("lock"); }
  ~Lock() { puts("unlock"); }
};

void retry(int tries) {
  while (true) {
    Lock lock;
    if (--tries == 0)
      break; // has to unlock too
  }
}

int main() {
  retry(2);
}
