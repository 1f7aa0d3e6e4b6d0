; int r = x; if (x < 0) r = -x; return r;
define i32 @abs(i32 %x) {
entry:
  %r = alloca i32
  store i32 %x, ptr %r
  %less = icmp slt i32 %x, 0
  br i1 %less, label %negate, label %end

negate:
  %minus = sub i32 0, %x
  store i32 %minus, ptr %r
  br label %end

end:
  %result = load i32, ptr %r
  ret i32 %result
}
