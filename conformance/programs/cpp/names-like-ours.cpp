// Names that the lowering, ClangIR or the built-in library also use.
extern "C" int printf(const char *, ...);

struct cleanup {
  int tmp;
  cleanup(int ref) : tmp(ref) { printf("+%d ", tmp); }
  cleanup(const cleanup &ptr) : tmp(ptr.tmp + 100) { printf("c%d ", tmp); }
  ~cleanup() { printf("-%d ", tmp); }
};

namespace a { struct b { char c; }; namespace std { struct string { int n; int size() { return n; } }; } }
struct a3A3Ab { long x, y; };
struct packed { char c; int i; };
struct incomplete { char c; long l; };
struct string { int length; };
struct holder { int twice() { return exception * 2 + (exception) - 1; } int exception; };
struct heir : holder { int half(); const char *string; };
int heir::half() { cleanup c(exception); return (exception) / 2 + (string) [0]; }
struct two { const cleanup &x, &y; };

static const cleanup &r = cleanup(1);
static int r_temporary = 2;
two pair{cleanup(3), cleanup(4)};
int loc = 5, constant = 6, value = 7, ctor = 8, malloc_ = 9, ostream = 10;
int operators(11);

extern "C" int operator_count() { return 12; }
extern "C" int fragment() { return 13; }
int move(int x) { return x + 1; }
int puts(int x) { return x + 2; }
void exit(const char *why) { printf("%s ", why); }

cleanup named() {
  int __retval = 20, retval = 21;
  bool nrvo = true;
  cleanup agg(__retval + retval + nrvo);
  return agg;
}

int main() {
  a::b small{1};
  a3A3Ab large{2, 3};
  packed p{4, 5};
  incomplete i{6, 7};
  string size_t{8};
  a::std::string own{9};
  printf("%d %ld %d %ld %d %d ", small.c, large.y, p.i, i.l, size_t.length, own.size());
  printf("%d %d %d %d %d ", r.tmp, r_temporary, pair.x.tmp, pair.y.tmp, holder{3}.twice());
  printf("%d ", loc + constant + value + ctor + malloc_ + ostream * operators);
  printf("%d %d %d %d ", operator_count(), fragment(), move(1), puts(1));
  exit("cir.global_ctors = [\"main\"]");
  printf("%d ", heir{{8}, "a"}.half());
  goto bb1;
bb1:
  cleanup coerce = named();
}
