// A string, a stack, a range and a tree, each cleaning up after itself.
#include <cstdio>
#include <cstring>
#include <cstdlib>

class Str {
  char *p;

public:
  Str(const char *s) : p((char *)malloc(strlen(s) + 1)) { strcpy(p, s); }

  Str(const Str &o) : Str(o.p) {}

  ~Str() { free(p); }

  char &operator[](int i) { return p[i]; }

  const char *get() const { return p; }

  friend bool operator<(const Str &a, const Str &b);
};

bool operator<(const Str &a, const Str &b) { return strcmp(a.p, b.p) < 0; }

struct Stack {
  static constexpr int Cap = 4;
  int d[Cap];
  int n = 0;

  void push(int v) {
    if (n == Cap) throw "full";
    d[n++] = v;
  }

  int pop() { return n ? d[--n] : throw -1; }
};

struct It {
  int i;

  int operator*() const { return i; }

  It &operator++() {
    ++i;
    return *this;
  }

  bool operator!=(const It &o) const { return i != o.i; }

  ~It() { printf("~it "); }
};

struct Rg {
  It begin() const { return {0}; }

  It end() const { return {3}; }
};

struct Tree {
  Tree *l, *r;
  int v;

  ~Tree() {
    delete l;
    delete r;
    printf("t%d ", v);
  }
};

typedef void (*Fn)();

void cb() { puts("cb"); }

struct Defer {
  Fn f;

  ~Defer() { f(); }
};

struct Pt {
  int x = 1, y = x + 1;
};

Pt origin;
const Pt pts[] = {{3, 4}, {5}, {}};
int *gp = &origin.y;
extern int later;
int &lr = later;
int later = 7;

int main() {
  Str a("abc");
  Str b = a;
  b[0] = 'z';
  printf("%s %d\n", b.get(), a < b);
  Stack s;
  try {
    for (;;) s.push(1);
  } catch (const char *m) {
    puts(m);
  }
  try {
    for (;;) s.pop();
  } catch (int) {
  }
  for (int i : Rg{})
    if (i == 1) break;
  Tree *t = new Tree{new Tree{0, 0, 1}, new Tree(), 3};
  delete t;
  Defer d{cb};
  Defer e = {&cb};
  for (auto &p : pts) printf("%d%d ", p.x, p.y);
  printf("%d %d %zu\n", *gp, lr, sizeof(Stack));
  int *z = new int();
  auto *w = new long{5};
  printf("%d %ld", *z, *w);
  delete z;
  delete w;
}
