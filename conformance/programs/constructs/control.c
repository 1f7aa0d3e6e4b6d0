// Control flow and effects that ordinary programs rarely have. Compiled, but never run.
int next(int);
void escape(void *);
int setjmp(void *) __attribute__((returns_twice));
extern int table[100];

int asm_goto(int a, int b) {
  int product = a * b, sum = a + 7, out;
  __asm__ goto("// %0 %1 ; \"quoted\"" : "=r"(out) : "r"(a) : : first, second);
  return out ? product : 0;
first:
  return sum + out;
second:
  return product + next(b);
}

int asm_clobbers_memory(int a, int b) {
  int loaded = table[a], product = a * b;
  __asm__ volatile("// a, b = :: c" : : : "memory");
  return b > 3 ? next(loaded + product) : 0;
}

int computed_goto(int a, unsigned char *code) {
  static void *targets[] = {&&add, &&scale, &&done};
  int total = a * 3, step = a ^ 5;
  goto *targets[*code++];
add:
  total += step;
  goto *targets[*code++];
scale:
  step *= total;
  goto *targets[*code++];
done:
  return total;
}

int jump_table(int a, int b) {
  int square = b * b, third = b / 3, result = 0;
  switch (a) {
  case 0: case 7: result = square; break;
  case 1: result = next(third); break;
  case 2: result = 5;
  case 3: result += b; break;
  case 4: result = third; break;
  case 5: __builtin_trap();
  case 6: return next(1);
  }
  return next(result);
}

int irreducible(int a, int b) {
  int product = a * b;
  if (a & 1) goto middle;
top:
  b += next(product);
middle:
  a = next(a);
  if (a > b) goto top;
  return b;
}

int returns_twice(int n) {
  void *buffer[40];
  int scaled = n * 9;
  return setjmp(buffer) ? scaled : next(n);
}

int variable_length(int n) {
  int square = n * n;
  for (int i = 0; i < n; i++) {
    int array[n + i];
    escape(array);
    if (array[0]) return square;
  }
  return 0;
}

long double wide(long double a, int wanted) {
  long double result = a * a + 1;
  return wanted ? result : next(1);
}

void endless(int a) {
  int square = a * a;
  for (;;)
    if (next(0)) table[1] = square;
}
