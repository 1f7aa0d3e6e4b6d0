// Arithmetic and storage that come close to being undefined, and are not.
#include <climits>
#include <cstdio>

struct Box { int n; ~Box() { printf("-%d ", n); } };
const int &same(const int &x) { return x; }
int peek(Box box) { return box.n; }
Box make(int n) { return Box{n}; }

void arithmetic() {
  unsigned u = UINT_MAX;
  short s = 32767;
  char c = 127;
  unsigned long big = -1;
  int least = INT_MIN, one = 1;
  u += 2, s++, c += 1;
  printf("%u %d %d %lu %u ", u, s, c, big * big, -u);
  printf("%d %d %d %ld %d %d ", least / one, least % 7, one << 31, least / -1L, least >> 31, ~least);
  printf("%d %u %ld\n", -INT_MAX - 1, 0u - 1, 1L << 40);
}

void storage() {
  printf("%d ", same(1) + same(2));
  const Box &kept = make(3);
  const int &part = make(4).n;
  const Box &either = kept.n ? make(5) : make(6);
  for (int i = 0; const int &left = 2 - i; ++i)
    printf("%d ", left);
  int list[] = {7, 8};
  for (const int &item : list)
    if (int copy = item; same(copy) > peek(make(7)))
      printf("%d ", copy);
  int *p = nullptr;
  switch (part) {
    int shared;
  case 4: shared = 9; p = &shared;
  case 5: printf("%d ", *p);
  }
  goto inside;
  {
    int late;
  inside:
    late = 10, p = &late;
    printf("%d ", *p);
  }
  try { throw make(11); } catch (const Box &box) { printf("%d ", box.n); }
  do { int turn = --list[0]; p = &turn; if (*p > 5) continue; } while (same(list[0] - 4));
  printf("%d %d %d\n", kept.n, part, either.n);
}

int main() { arithmetic(); storage(); }
