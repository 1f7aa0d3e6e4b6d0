; `far || (1 << n) > limit` never looks at the shift when `n` is too far.
; An `or` looks at both sides, and a shift that goes too far is poison.

define i1 @src(i32 noundef %n, i32 noundef %limit) {
  %far = icmp ugt i32 %n, 31
  %power = shl i32 1, %n
  %big = icmp ugt i32 %power, %limit
  %r = select i1 %far, i1 true, i1 %big
  ret i1 %r
}

define i1 @tgt(i32 noundef %n, i32 noundef %limit) {
  %far = icmp ugt i32 %n, 31
  %power = shl i32 1, %n
  %big = icmp ugt i32 %power, %limit
  %r = or i1 %far, %big
  ret i1 %r
}
