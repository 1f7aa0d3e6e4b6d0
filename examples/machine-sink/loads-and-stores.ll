; Both loads are only used in %then. %late sinks there.
; %early stays, because the store below it may write to the
; same address.
define i32 @loads(ptr %p, ptr %q, i1 %wanted) {
entry:
  %early = load i32, ptr %p
  store i32 0, ptr %q
  %late = load i32, ptr %p
  br i1 %wanted, label %then, label %else

then:
  %change = sub i32 %late, %early
  ret i32 %change

else:
  ret i32 0
}
