; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare !dbg !4 float @llvm.exp2.f32(float) #0

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite)
define amdgpu_kernel void @swiglu_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree writeonly captures(none) %1, i32 inreg %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #1 !dbg !8 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !14
  %7 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %6), !dbg !15
  %8 = and i32 %7, 192, !dbg !14
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !16
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !17
  %11 = shl i32 %10, 8, !dbg !17
  %12 = and i32 %6, 63, !dbg !15
  %13 = or disjoint i32 %8, %12, !dbg !15
  %14 = or disjoint i32 %13, %11, !dbg !17
  %15 = icmp slt i32 %14, %2, !dbg !18
  %16 = shl i32 %9, 1, !dbg !19
  %17 = mul i32 %2, %16, !dbg !19
  %18 = add i32 %14, %17, !dbg !20
  %19 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !21
  %20 = shl i32 %18, 1, !dbg !21
  %21 = select i1 %15, i32 %20, i32 -2147483648, !dbg !21
  %22 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %19, i32 %21, i32 0, i32 0), !dbg !21
  %23 = zext i16 %22 to i32, !dbg !21
  %24 = shl nuw i32 %23, 16, !dbg !21
  %25 = bitcast i32 %24 to float, !dbg !21
  %26 = add i32 %14, %2, !dbg !22
  %27 = add i32 %26, %17, !dbg !22
  %28 = shl i32 %27, 1, !dbg !23
  %29 = select i1 %15, i32 %28, i32 -2147483648, !dbg !23
  %30 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %19, i32 %29, i32 0, i32 0), !dbg !23
  %31 = fmul float %25, f0xBFB8AA3B, !dbg !24
  %32 = tail call float @llvm.exp2.f32(float %31), !dbg !24
  %33 = fadd float %32, 1.000000e+00, !dbg !29
  %34 = fdiv float 1.000000e+00, %33, !dbg !30
  %35 = fmul float %34, %25, !dbg !31
  %36 = bitcast float %35 to i32, !dbg !32
  %37 = fcmp uno float %35, 0.000000e+00, !dbg !32
  %38 = lshr i32 %36, 16, !dbg !32
  %39 = and i32 %38, 1, !dbg !32
  %40 = add i32 %36, 32767, !dbg !32
  %41 = add i32 %40, %39, !dbg !32
  %42 = and i32 %41, -65536, !dbg !33
  %43 = mul i32 %2, %9, !dbg !34
  %44 = add i32 %14, %43, !dbg !35
  %45 = bitcast i32 %42 to float, !dbg !33
  %46 = select i1 %37, float +nan(0x3F0000), float %45, !dbg !32
  %47 = zext i16 %30 to i32, !dbg !33
  %48 = shl nuw i32 %47, 16, !dbg !33
  %49 = bitcast i32 %48 to float, !dbg !33
  %50 = fmul float %46, %49, !dbg !33
  %51 = bitcast float %50 to i32, !dbg !33
  %52 = fcmp uno float %50, 0.000000e+00, !dbg !33
  %53 = lshr i32 %51, 16, !dbg !33
  %54 = and i32 %53, 1, !dbg !33
  %55 = add i32 %51, 32767, !dbg !33
  %56 = add i32 %55, %54, !dbg !33
  %57 = lshr i32 %56, 16, !dbg !33
  %58 = trunc nuw i32 %57 to i16, !dbg !33
  %59 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !14
  %60 = select i1 %52, i16 32767, i16 %58, !dbg !33
  %61 = shl i32 %44, 1, !dbg !14
  %62 = select i1 %15, i32 %61, i32 -2147483648, !dbg !14
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %60, ptr addrspace(8) %59, i32 %62, i32 0, i32 0), !dbg !14
  ret void, !dbg !36
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #5

attributes #0 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "swiglu.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !DISubprogram(name: "llvm.exp2.f32", linkageName: "llvm.exp2.f32", scope: !1, file: !1, line: 14, type: !5, scopeLine: 14, spFlags: DISPFlagOptimized)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !DISubprogram(name: "swiglu_kernel", linkageName: "swiglu_kernel", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(cc: DW_CC_normal, types: !10)
!10 = !{null, !11, !11, !13, !11, !11}
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!14 = !DILocation(line: 15, column: 5, scope: !8)
!15 = !DILocation(line: 9, column: 38, scope: !8)
!16 = !DILocation(line: 8, column: 13, scope: !8)
!17 = !DILocation(line: 9, column: 11, scope: !8)
!18 = !DILocation(line: 10, column: 12, scope: !8)
!19 = !DILocation(line: 11, column: 25, scope: !8)
!20 = !DILocation(line: 12, column: 20, scope: !8)
!21 = !DILocation(line: 12, column: 12, scope: !8)
!22 = !DILocation(line: 13, column: 18, scope: !8)
!23 = !DILocation(line: 13, column: 10, scope: !8)
!24 = !DILocation(line: 50, column: 21, scope: !25, inlinedAt: !27)
!25 = distinct !DILexicalBlockFile(scope: !8, file: !26, discriminator: 0)
!26 = !DIFile(filename: "standard.py", directory: "triton/language")
!27 = !DILocation(line: 14, column: 19, scope: !28)
!28 = distinct !DILexicalBlockFile(scope: !8, file: !1, discriminator: 0)
!29 = !DILocation(line: 50, column: 17, scope: !25, inlinedAt: !27)
!30 = !DILocation(line: 50, column: 12, scope: !25, inlinedAt: !27)
!31 = !DILocation(line: 14, column: 12, scope: !8)
!32 = !DILocation(line: 14, column: 11, scope: !8)
!33 = !DILocation(line: 15, column: 45, scope: !8)
!34 = !DILocation(line: 15, column: 24, scope: !8)
!35 = !DILocation(line: 15, column: 14, scope: !8)
!36 = !DILocation(line: 6, column: 1, scope: !8)
