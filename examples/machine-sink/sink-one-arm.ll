; Only %then needs the product, so it sinks there, and %sum
; follows it. Try it: return %product in %else too, and both
; have to stay.
define i32 @one_arm(i32 %a, i32 %b) {
entry:
  %sum = add i32 %a, %b
  %product = mul i32 %sum, %b
  %positive = icmp sgt i32 %a, 0
  br i1 %positive, label %then, label %else

then:
  ret i32 %product

else:
  ret i32 0
}
