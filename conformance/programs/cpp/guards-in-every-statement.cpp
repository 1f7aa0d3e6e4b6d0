// Guards that convert to int, in switches, loops and handlers.
#include <cstdio>

struct G {
  const char *n;

  G(const char *n) : n(n) { printf("+%s ", n); }

  ~G() { printf("-%s ", n); }

  operator int() const { return n[0] - 'a'; }
};
enum class State { Idle, Run, Done };

int step(State s) {
  G o("o");
  switch (s) {
  case State::Idle: {
    G a("a");
    return a;
  }
  case State::Run: {
    G b("b");
    for (int i = 0;; ++i) {
      G c("c");
      switch (i) {
      case 0:
        continue;
      case 1:
        break;
      default:
        goto done;
      }
      G d("d");
    }
  }
  default:
    break;
  }
done:
  return -1;
}

void fin() {
  G x("x");
  try {
    try {
      G y("y");
      throw 1;
    } catch (int) {
      G z("z");
      throw 'c';
    }
  } catch (char) {
    return;
  }
}

struct Fin {
  ~Fin() {
    try {
      G t("t");
      throw 2;
    } catch (int) {
      printf("inner ");
    }
  }
};

void unw() {
  Fin f;
  throw 3;
}

void loop() {
  for (int i = 0; i < 3; i++) {
    G a("a");
    try {
      if (i == 1) throw G("e");
      if (i == 2) break;
    } catch (G &g) {
      continue;
    }
    G b("b");
  }
}

void dw() {
  int i = 0;
  do {
    G a("a");
    if (++i < 2) continue;
    G b("b");
  } while (G("b") > i - 2);
  switch (G s = "b") {
  case 1:
    printf("one ");
  }
  if (G p("a"); p) {
  } else if (G q = "b") {
    printf("q ");
  } else {
  }
}

int main() {
  step(State::Idle);
  step(State::Run);
  step(State::Done);
  fin();
  try {
    unw();
  } catch (int e) {
    printf("%d ", e);
  }
  loop();
  dw();
  return 0;
}
