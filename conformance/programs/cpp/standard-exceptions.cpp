// The standard exceptions are caught by their bases.
#include <iostream>
#include <string>
using namespace std;
#include <stdexcept>

struct R {
  string n;

  R(const char *s) : n(s) { cout << "open " << n << "\n"; }

  ~R() { cout << "close " << n << "\n"; }
};

void f(int x) {
  R r("f");
  if (x) throw runtime_error("boom " + to_string(x));
  throw std::out_of_range("oor");
}

struct Mine : std::runtime_error {
  Mine() : std::runtime_error("mine") {}
};

int main() {
  for (int i = 0; i < 2; i++) try {
      R r("main");
      f(i);
    } catch (const std::exception &e) {
      cerr << "err";
      cout << e.what() << endl;
    }
  try {
    throw Mine();
  } catch (logic_error &) {
  } catch (runtime_error e) {
    cout << e.what();
  }
}
