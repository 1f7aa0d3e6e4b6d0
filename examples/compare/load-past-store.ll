; The load is sunk into the one block that uses it, and so passes the store.
; Mark `%from` as `noalias` in both functions, and the move is right.

define i32 @src(ptr %from, ptr %to, i1 %wanted) {
entry:
  %old = load i32, ptr %from
  store i32 7, ptr %to
  br i1 %wanted, label %use, label %skip

use:
  ret i32 %old

skip:
  ret i32 0
}

define i32 @tgt(ptr %from, ptr %to, i1 %wanted) {
entry:
  store i32 7, ptr %to
  br i1 %wanted, label %use, label %skip

use:
  %old = load i32, ptr %from
  ret i32 %old

skip:
  ret i32 0
}
