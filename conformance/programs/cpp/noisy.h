// A class that prints all that happens to it. Building 13 throws, and so does copying 66.
struct M {
  int id;

  M(int n = 0) : id(n) {
    printf("+%d ", id);
    if (n == 13) throw n;
  }

  M(const M &o) : id(o.id + 100) {
    printf("c%d ", id);
    if (id == 166) throw id;
  }

  M(M &&o) noexcept : id(o.id) {
    o.id = -o.id;
    printf("m%d ", id);
  }

  M &operator=(const M &o) {
    printf("c= ");
    id = o.id;
    return *this;
  }

  M &operator=(M &&o) noexcept {
    printf("m= ");
    id = o.id;
    o.id = -id;
    return *this;
  }

  ~M() { printf("~%d ", id); }
};
