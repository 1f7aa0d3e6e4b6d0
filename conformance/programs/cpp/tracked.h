// A class that prints when it is built, copied, assigned and destroyed.
struct T {
  int id;

  T(int n = 0) : id(n) { printf("+%d ", id); }

  T(const T &o) : id(o.id + 100) { printf("c%d ", id); }

  T &operator=(const T &o) {
    printf("=%d<%d ", id, o.id);
    id = o.id;
    return *this;
  }

  ~T() { printf("-%d ", id); }

  explicit operator bool() const { return id % 2; }
};
