; Clang 22 builds the result, then calls a destructor that may throw,
; with no cleanup for the result. This is its IR, with fewer attributes, for:
;
;   struct Ticket { ~Ticket(); };
;   struct Commit { Commit(); ~Commit() noexcept(false); };
;   Ticket draw() noexcept;
;   Ticket issue() { Commit commit; return draw(); }
;   void use() { Ticket ticket = issue(); }

%struct.Ticket = type { i8 }
%struct.Commit = type { i8 }

define void @_Z5issuev(ptr sret(%struct.Ticket) %agg.result) mustprogress {
entry:
  %result.ptr = alloca ptr
  %commit = alloca %struct.Commit
  store ptr %agg.result, ptr %result.ptr
  call void @_ZN6CommitC1Ev(ptr %commit)
  call void @_Z4drawv(ptr sret(%struct.Ticket) %agg.result) nounwind
  call void @_ZN6CommitD1Ev(ptr %commit)
  ret void
}

define void @_Z3usev() mustprogress {
entry:
  %ticket = alloca %struct.Ticket
  call void @_Z5issuev(ptr sret(%struct.Ticket) %ticket)
  call void @_ZN6TicketD1Ev(ptr %ticket) nounwind
  ret void
}

declare void @_Z4drawv(ptr sret(%struct.Ticket)) nounwind
declare void @_ZN6CommitC1Ev(ptr)
declare void @_ZN6CommitD1Ev(ptr)
declare void @_ZN6TicketD1Ev(ptr) nounwind
