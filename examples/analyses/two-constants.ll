; int k = 3, i = 0;
; while (i < n) i += k;
; return k * 2;
define i32 @f(i32 %n) {
entry:
  %k = alloca i32
  %i = alloca i32
  store i32 3, ptr %k
  store i32 0, ptr %i
  br label %test

test:
  %a = load i32, ptr %i
  %less = icmp slt i32 %a, %n
  br i1 %less, label %body, label %exit

body:
  %b = load i32, ptr %i
  %c = load i32, ptr %k
  %sum = add i32 %b, %c
  store i32 %sum, ptr %i
  br label %test

exit:
  %d = load i32, ptr %k
  %r = mul i32 %d, 2
  ret i32 %r
}
