%«a» = type { i32, i32 }
@«b» = global i32 0

declare i32 @«c»(i32) memory(none) nounwind willreturn
declare void @«d»(ptr)

define i32 @«e»(ptr %«f», i1 %«g») {
«h»:
  %«i» = getelementptr %«a», ptr %«f», i32 0, i32 1
  %«j» = load i32, ptr @«b»
  call void @«d»(ptr %«f»)
  %«k» = load i32, ptr %«i»
  %«l» = call i32 @«c»(i32 %«j»)
  br i1 %«g», label %«m», label %«n»

«m»:
  %«o» = add i32 %«k», %«l»
  ret i32 %«o»

«n»:
  ret i32 0
}
