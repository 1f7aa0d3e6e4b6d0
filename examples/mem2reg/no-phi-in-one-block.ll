; Only `loop` uses %last, and it loads before it stores.
; With the bug, that load is taken to read nothing,
; though the store reaches it on the next turn.
define i8 @second_last(i8 noundef %n) {
entry:
  %last = alloca i8
  br label %loop

loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %old = load i8, ptr %last
  store i8 %i, ptr %last
  %next = add i8 %i, 1
  %more = icmp ult i8 %i, %n
  br i1 %more, label %loop, label %exit

exit:
  ret i8 %old
}
