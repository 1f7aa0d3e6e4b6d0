// Reproducers declare what they need, in any order of keywords.
extern "C" int printf(const char *fmt, ...);
extern "C" {
int puts(const char *s);
}
typedef unsigned long size_t;

class A {
public:
  A(int x) : x(x) { printf("A(%d)\n", x); }

  ~A(void) { printf("~A(%d)\n", x); }

  bool ok() const throw() { return x > 0; }

private:
  int x;
};

class B final {
public:
  B() : a(1), n(0) {}

  inline int get() const;

private:
  A a;
  unsigned n;
};

inline int B::get() const { return n; }

static inline bool test(const A &a = A(2)) noexcept(true) { return a.ok(); }

enum { kOne = 1, kTwo };

enum Dir : short { Up = -1, Down };

const int kN = kTwo << 1;
constexpr char kC = 'a' + 1;
struct Fwd;
Fwd *gf;

struct Fwd {
  struct Fwd *next;
  int a[kN];
} gv = {&gv, {1, 2}};

int main(int, const char **) {
  B b;
  if (test() && !test(A(-1))) puts("ok");
  switch (kC) {
  case 'a' + 1:
    puts("b");
  }
  Dir d = Up;
  d = static_cast<Dir>(d + 1);
  signed char sc = -1;
  unsigned int ui = sc;
  long unsigned lu = ui;
  printf("%d %lu %d %d\n", d, lu, gv.next->a[1], b.get());
  size_t n = sizeof(gv.a) / sizeof(gv.a[0]);
  for (size_t i = 0, j = n; i < j; i++, j--) printf("%zu", i);
  int x = 5, *px = &x, **pp = &px;
  **pp <<= 1;
  const int *const cp = px;
  printf("%d %d", *cp, x > 3 and not(x == 4));
  int (*pa)[kN] = &gv.a;
  printf("%d", (*pa)[0]);
  int (&ra)[4] = gv.a;
  ra[0]--;
  printf("%d", gv.a[0]);
  return 0;
}
