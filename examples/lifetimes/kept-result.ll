; What `issue` in lost-result should be: the destructor of `commit`
; is invoked, and the landing pad destroys the result.

%struct.Ticket = type { i8 }
%struct.Commit = type { i8 }

define void @_Z5issuev(ptr sret(%struct.Ticket) %agg.result) mustprogress personality ptr @__gxx_personality_v0 {
entry:
  %result.ptr = alloca ptr
  %commit = alloca %struct.Commit
  store ptr %agg.result, ptr %result.ptr
  call void @_ZN6CommitC1Ev(ptr %commit)
  call void @_Z4drawv(ptr sret(%struct.Ticket) %agg.result) nounwind
  invoke void @_ZN6CommitD1Ev(ptr %commit) to label %done unwind label %lpad

done:
  ret void

lpad:
  %exn = landingpad { ptr, i32 } cleanup
  call void @_ZN6TicketD1Ev(ptr %agg.result) nounwind
  resume { ptr, i32 } %exn
}

declare void @_Z4drawv(ptr sret(%struct.Ticket)) nounwind
declare void @_ZN6CommitC1Ev(ptr)
declare void @_ZN6CommitD1Ev(ptr)
declare void @_ZN6TicketD1Ev(ptr) nounwind
declare i32 @__gxx_personality_v0(...)
