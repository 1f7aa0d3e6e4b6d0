// A class hierarchy that prints with cout and holds a std::string.
#include <iostream>
#include <string>
using namespace std;

class Animal {
protected:
  string name;

public:
  Animal(string n) : name(n) { cout << "Animal " << name << " constructed" << endl; }

  ~Animal() { cout << "Animal " << name << " destroyed" << endl; }

  const string &getName() const { return name; }
};

class Dog : public Animal {
  int age;

public:
  explicit Dog(const std::string &n, int a = 3) : Animal(n + " the dog"), age(a) {
    cout << "Dog " << age << '\n';
  }

  ~Dog();
  void speak() const;

  friend ostream &operator<<(ostream &os, const Dog &d) { return os << d.name << "/" << d.age; }
};

Dog::~Dog() { cout << "~Dog\n"; }

void Dog::speak() const {
  std::cout << name << " says woof " << name.size() << " " << (age > 2) << std::endl;
}

int main(int argc, char *argv[]) {
  Dog d("Rex");
  d.speak();
  cout << d << endl;
  Dog *p = new Dog("Fido", 1);
  p->speak();
  delete p;
  Animal zoo[] = {Animal("a"), string("b"), {"c"}};
  for (const auto &a : zoo) cout << a.getName() + "!" << " ";
  for (auto a : zoo) {
    if (a.getName() == "b") break;
  }
  string s = "x";
  s += to_string(42);
  s += 'c';
  cout << s << s[1] << boolalpha << s.empty() << argc << endl;
  return 0;
}
