; int a = 1, b = 2; read(&b); return a + b;
; A callee gets the address of `b`, so only `a` leaves memory.
define i32 @sum() {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %b
  call void @read(ptr %b)
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %sum = add i32 %x, %y
  ret i32 %sum
}

declare void @read(ptr)
