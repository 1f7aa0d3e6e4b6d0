; A rewrite adds the two constants first, and keeps `nsw` on the addition that is left.
; But 100 + 100 does not fit in an i8, and so the new addition can overflow where the old ones did not.

define i8 @src(i8 %x) {
  %half = add nsw i8 %x, 100
  %sum = add nsw i8 %half, 100
  ret i8 %sum
}

define i8 @tgt(i8 %x) {
  %sum = add nsw i8 %x, -56
  ret i8 %sum
}
