#include <cstdio>

struct File {
  int line;
  File(int n) : line(n) { printf("open %d\n", line); }
  ~File() { printf("close %d\n", line); }
};

int search(int wanted) {
  for (int i = 0; i < 4; ++i) {
    File file(i);
    if (i == 0)
      continue;
    if (i == wanted)
      return i;
    puts("read");
  }
  return -1;
}

int main() {
  printf("found %d\n", search(2));
}
