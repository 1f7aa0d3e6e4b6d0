; `too_far || (1 << n) > limit` never looks at the shift when `n` is too far.
; An `or` looks at both sides, and a shift that goes too far is poison.

define i1 @src(i32 noundef %n, i32 noundef %limit) {
  %too_far = icmp ugt i32 %n, 31
  %power = shl i32 1, %n
  %over = icmp ugt i32 %power, %limit
  %r = select i1 %too_far, i1 true, i1 %over
  ret i1 %r
}

define i1 @tgt(i32 noundef %n, i32 noundef %limit) {
  %too_far = icmp ugt i32 %n, 31
  %power = shl i32 1, %n
  %over = icmp ugt i32 %power, %limit
  %r = or i1 %too_far, %over
  ret i1 %r
}
