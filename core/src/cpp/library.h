// What C++ programs may use without declaring it. `exec/library` implements these by their symbols.
// None of it throws there, and saying so keeps unwinding out of graphs that are about something else.

typedef unsigned long size_t, uint64_t, uintptr_t;
typedef long ptrdiff_t, int64_t, intptr_t;
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;

const int EXIT_SUCCESS = 0, EXIT_FAILURE = 1, INT_MAX = 2147483647, INT_MIN = -INT_MAX - 1;
const unsigned UINT_MAX = -1;
const long LONG_MAX = 9223372036854775807, LONG_MIN = -LONG_MAX - 1;

extern "C" {
int printf(const char *, ...) noexcept;
int puts(const char *) noexcept;
int putchar(int) noexcept;
size_t strlen(const char *) noexcept;
int strcmp(const char *, const char *) noexcept;
char *strcpy(char *, const char *) noexcept;
void *memcpy(void *, const void *, size_t) noexcept;
void *memset(void *, int, size_t) noexcept;
void *malloc(size_t) noexcept;
void free(void *) noexcept;
[[noreturn]] void exit(int) noexcept;
[[noreturn]] void abort() noexcept;
}

int __builtin_printf(const char *, ...) noexcept asm("printf");
[[noreturn]] void __builtin_abort() noexcept asm("abort");

namespace std {

// Stands for the template. A call becomes a cast.
void move(...);

class string {
  char *text;
  size_t count;

public:
  string() noexcept;
  string(const char *) noexcept;
  string(size_t, char) noexcept;
  string(const string &) noexcept;
  string(string &&) noexcept;
  ~string();
  string &operator=(const string &) noexcept;
  string &operator=(string &&) noexcept;
  string &operator=(const char *) noexcept;
  string &operator=(char) noexcept;
  string &operator+=(const string &) noexcept;
  string &operator+=(const char *) noexcept;
  string &operator+=(char) noexcept;
  char &operator[](size_t) noexcept;
  const char &operator[](size_t) const noexcept;
  char *begin() noexcept;
  char *end() noexcept;
  const char *begin() const noexcept;
  const char *end() const noexcept;
  const char *c_str() const noexcept;
  size_t size() const noexcept;
  size_t length() const noexcept;
  bool empty() const noexcept;
  void clear() noexcept;
};

string operator+(const string &, const string &) noexcept;
string operator+(const string &, const char *) noexcept;
string operator+(const string &, char) noexcept;
string operator+(const char *, const string &) noexcept;
string operator+(char, const string &) noexcept;
string operator+(string &&, const string &) noexcept;
string operator+(string &&, const char *) noexcept;
string operator+(string &&, char) noexcept;
bool operator==(const string &, const string &) noexcept;
bool operator==(const string &, const char *) noexcept;
bool operator==(const char *, const string &) noexcept;
bool operator!=(const string &, const string &) noexcept;
bool operator!=(const string &, const char *) noexcept;
bool operator!=(const char *, const string &) noexcept;
bool operator<(const string &, const string &) noexcept;
string to_string(int) noexcept;
string to_string(unsigned) noexcept;
string to_string(long) noexcept;
string to_string(unsigned long) noexcept;
string to_string(long long) noexcept;
string to_string(unsigned long long) noexcept;

// Nothing is virtual here, so a program may not override `what`, or delete one of these through a pointer.
class exception {
  string message;
  exception &operator=(const exception &) = delete;

public:
  exception() noexcept;
  exception(const exception &) noexcept;
  ~exception();
  const char *what() const noexcept;
};

struct logic_error : exception {
  explicit logic_error(const string &) noexcept;
  explicit logic_error(const char *) noexcept;
  logic_error(const logic_error &) noexcept;
  ~logic_error();
};

struct runtime_error : exception {
  explicit runtime_error(const string &) noexcept;
  explicit runtime_error(const char *) noexcept;
  runtime_error(const runtime_error &) noexcept;
  ~runtime_error();
};

struct out_of_range : logic_error {
  explicit out_of_range(const string &) noexcept;
  explicit out_of_range(const char *) noexcept;
  out_of_range(const out_of_range &) noexcept;
  ~out_of_range();
};

struct invalid_argument : logic_error {
  explicit invalid_argument(const string &) noexcept;
  explicit invalid_argument(const char *) noexcept;
  invalid_argument(const invalid_argument &) noexcept;
  ~invalid_argument();
};

class ostream {
  ostream(const ostream &) = delete;

public:
  ostream &operator<<(bool) noexcept;
  ostream &operator<<(short) noexcept;
  ostream &operator<<(unsigned short) noexcept;
  ostream &operator<<(int) noexcept;
  ostream &operator<<(unsigned) noexcept;
  ostream &operator<<(long) noexcept;
  ostream &operator<<(unsigned long) noexcept;
  ostream &operator<<(long long) noexcept;
  ostream &operator<<(unsigned long long) noexcept;
  ostream &operator<<(const void *) noexcept;
  ostream &operator<<(ostream &(*)(ostream &)) noexcept;
};

extern ostream cout, cerr, clog;

// Templates in the real library, and called by the symbols that they have there.
ostream &operator<<(ostream &, char) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_c");
ostream &operator<<(ostream &, signed char) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_a");
ostream &operator<<(ostream &, unsigned char) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_h");
ostream &operator<<(ostream &, const char *) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc");
ostream &operator<<(ostream &, const signed char *) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKa");
ostream &operator<<(ostream &, const unsigned char *) noexcept asm("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKh");
ostream &operator<<(ostream &, const string &) noexcept;
ostream &endl(ostream &) noexcept asm("_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_");
ostream &flush(ostream &) noexcept asm("_ZSt5flushIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_");
ostream &boolalpha(ostream &) noexcept;
ostream &noboolalpha(ostream &) noexcept;

}
