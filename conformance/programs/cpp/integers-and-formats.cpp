// Promotions, wrapping, pointer arithmetic and the formats of printf.
#include <cstdio>
#include <cstdint>

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

void swap(int &a, int &b) {
  int t = a;
  a = b;
  b = t;
}

int apply(int (*f)(int), int x) { return f(x); }

int main() {
  unsigned u = 0;
  u--;
  char c = 127;
  c++;
  unsigned char uc = 250;
  uc += 10;
  long long big = 1LL << 40;
  short s = -5;
  bool b = 7;
  int n = -7, z = 2;
  printf("%u %d %d %lld %d %d %d %d %d %u\n", u, c, uc, big * 3, s >> 1, b + b, n / z, n % z,
         n >> z, (unsigned)n >> z);
  printf("%d %d %x %05d|%-5d|%+d|%3s|%.2s|%c|%%|%lu|%#x|%*d\n", n < u, n < big, ~z, n, z, z, "a",
         "xyz", 'q', sizeof(long), 255, 4, 7);
  int a[5] = {5, 3, 1};
  int *p = a + 4;
  p -= 2;
  *p++ += 2;
  swap(a[0], 1 [a]);
  printf("%d %d %d %ld %d\n", a[0], a[1], a[2], p - a, apply(fib, 15));
  int m[2][3] = {{1, 2, 3}, {4, 5, 6}};
  int t = 0;
  for (auto &row : m)
    for (int v : row) t = t * 2 + v;
  b |= 2;
  b = !b;
  b ^= true;
  uint8_t k = 3;
  k <<= 7;
  k /= 2u;
  printf("%d %d %d\n", t, b, k);
  const char *str = "héllo";
  int len = 0;
  while (*str++) len++;
  (len > 3 ? n : z) = 1;
  printf("%d %d %d\n", len, n, (n++, n += 2, n));
  uint64_t w = -1;
  printf("%lu %lu\n", w / 3, w * w);
  n = -2147483647 - 1;
  printf("%d %ld", n, -(long)n);
}
