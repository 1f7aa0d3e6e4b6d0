; The division is only needed on the edge from %entry to
; %join. That edge is critical: %entry has another way out,
; and %join another way in. So neither end will do. The
; first sweep puts a new block on the edge, and the second
; moves the division into it.
define i32 @quotient_or_default(i32 %a, i32 %b, i1 %use_default) {
entry:
  %quotient = sdiv i32 %a, %b
  br i1 %use_default, label %default, label %join

default:
  %fallback = call i32 @default_value()
  br label %join

join:
  %result = phi i32 [ %quotient, %entry ], [ %fallback, %default ]
  ret i32 %result
}

declare i32 @default_value()
