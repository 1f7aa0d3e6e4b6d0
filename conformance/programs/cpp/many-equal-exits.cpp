// More exits than get a number of their own, so that equal ones have to share.
#include <cstdio>

struct Guard {
  int id;
  Guard(int n) : id(n) { printf("+%d ", id); }
  ~Guard() { printf("-%d ", id); }
};

int leave(int way) {
  Guard outer(0);
  for (int turn = 0; turn < 2; ++turn) {
    Guard g1(1);
    if (way == 0) return 100;
    if (way == 1) break;
    if (way == 2) continue;
    if (way == 3) goto first;
    Guard g2(2);
    if (way == 4) goto second;
    if (way == 5) throw 105;
    if (way == 6) return 106;
    if (way == 7) break;
    Guard g3(3);
    if (way == 8) continue;
    if (way == 9) goto first;
    if (way == 10) goto second;
    if (way == 11) throw 111;
    Guard g4(4);
    if (way == 12) return 112;
    if (way == 13) break;
    if (way == 14) continue;
    if (way == 15) goto first;
    Guard g5(5);
    if (way == 16) goto second;
    if (way == 17) throw 117;
    if (way == 18) return 118;
    if (way == 19) break;
    Guard g6(6);
    if (way == 20) continue;
    if (way == 21) goto first;
    if (way == 22) goto second;
    if (way == 23) throw 123;
  }
  return -1;
first:
  return -2;
second:
  return -3;
}

int main() {
  for (int way = 0; way <= 24; ++way) {
    try {
      printf("= %d\n", leave(way));
    } catch (int thrown) {
      printf("threw %d\n", thrown);
    }
  }
}
