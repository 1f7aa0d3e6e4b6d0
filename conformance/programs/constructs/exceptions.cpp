// Values that are only used in handlers and after cleanups. Compiled, but never run.
int next(int);
struct Guard { Guard(int); ~Guard(); };
struct Fault { int code; };

int handlers(int a, int b) {
  int product = a * b, difference = a - b;
  try {
    Guard outer(a);
    if (next(a)) return product;
    Guard inner(b);
    next(2);
  } catch (Fault &fault) {
    return fault.code + difference;
  } catch (int) {
    try { next(difference); } catch (...) { return product; }
    throw;
  }
  return 0;
}

int in_a_loop(int n) noexcept {
  int total = 0;
  for (int i = 0; i < n; i++) {
    int scaled = i * n;
    Guard guard(i);
    try {
      if (next(i)) total += scaled;
    } catch (Fault) {
      return scaled + 1;
    }
  }
  return total;
}
