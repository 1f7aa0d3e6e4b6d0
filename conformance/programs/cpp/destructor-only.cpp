// Classes with a destructor and no constructor, whose construction does not show.
extern "C" int printf(const char *, ...);

struct S {
  ~S() { printf("~S "); }
};

struct N {
  N() { printf("N "); }
};

struct Agg {
  S s;
  int x;
  N n;
};

struct D : S {
  S m[2];
};

S mk() { return {}; }

S mk2() {
  S s;
  return s;
}

void take(S) { printf("take "); }

int f(int n) {
  S s;
  while (n--) {
    S t;
    if (n == 1) continue;
    if (n == 0) return 1;
  }
  return 0;
}

int main() {
  f(3);
  f(0);
  Agg a{};
  Agg b;
  D d;
  D e{};
  mk();
  mk2();
  take(S());
  take({});
  take(mk());
  S c = S();
  S arr[2];
  S arr2[2] = {};
  S c2 = c;
  take(c);
  delete new S;
  S{};
  Agg g = a;
  for (int i = 0; i < 2; i++) {
    S x[2];
    if (i) break;
    D y = d;
  }
  bool k = f(0);
  k ? mk() : S();
}
