; int c = 0;
; do { if (odd()) c++; } while (more());
; return c;
define i32 @count() {
entry:
  %c = alloca i32
  store i32 0, ptr %c
  br label %loop

loop:
  %odd = call i1 @odd()
  br i1 %odd, label %bump, label %latch

bump:
  %old = load i32, ptr %c
  %new = add i32 %old, 1
  store i32 %new, ptr %c
  br label %latch

latch:
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit

exit:
  %r = load i32, ptr %c
  ret i32 %r
}

declare i1 @odd()
declare i1 @more()
