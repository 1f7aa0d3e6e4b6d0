; A bitcast to the same type stands for a COPY. %limit asks
; for a block on entry -> loop, which is no edge, and the
; request is only recorded. %start copies the same value and
; revives it. With the bug, nothing tests that the edge
; exists. Turn the bug off to see the refusal.
define i64 @halve(i64 %n, i1 %small, i1 %done) {
entry:
  %square = mul i64 %n, %n
  %limit = bitcast i64 %square to i64
  br i1 %small, label %left, label %right

left:
  br label %loop

right:
  %start = bitcast i64 %square to i64
  br i1 %done, label %exit, label %loop

loop:
  %i = phi i64 [ %n, %left ], [ %start, %right ], [ %half, %loop ]
  %half = lshr i64 %i, 1
  %again = icmp ugt i64 %half, %limit
  br i1 %again, label %loop, label %exit

exit:
  %result = phi i64 [ %n, %right ], [ %half, %loop ]
  ret i64 %result
}
