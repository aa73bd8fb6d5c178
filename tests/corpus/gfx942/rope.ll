; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite)
define amdgpu_kernel void @rope_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree readonly captures(none) %3, ptr addrspace(1) inreg nofree writeonly captures(none) %4, i32 inreg %5, ptr addrspace(1) inreg nofree readnone captures(none) %6, ptr addrspace(1) inreg nofree readnone captures(none) %7) local_unnamed_addr #0 !dbg !4 {
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !15
  %10 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %9), !dbg !15
  %11 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !16
  %12 = sext i32 %11 to i64, !dbg !17
  %13 = getelementptr [4 x i8], ptr addrspace(1) %1, i64 %12, !dbg !17
  %14 = load <1 x i32>, ptr addrspace(1) %13, align 4, !dbg !17
  %15 = extractelement <1 x i32> %14, i64 0, !dbg !17
  %16 = and i32 %9, 15, !dbg !18
  %17 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !19
  %18 = shl i32 %15, 6, !dbg !19
  %19 = shl nuw nsw i32 %16, 2, !dbg !19
  %20 = or disjoint i32 %18, %19, !dbg !19
  %21 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %17, i32 %20, i32 0, i32 0), !dbg !19
  %22 = bitcast float %21 to <1 x float>, !dbg !19
  %23 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %3, i16 0, i64 2147483646, i32 159744), !dbg !20
  %24 = tail call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %23, i32 %20, i32 0, i32 0), !dbg !20
  %25 = bitcast float %24 to <1 x float>, !dbg !20
  %26 = lshr i32 %9, 4, !dbg !21
  %27 = and i32 %26, 3, !dbg !21
  %28 = icmp slt i32 %27, %5, !dbg !22
  %29 = shl i32 %11, 5, !dbg !23
  %30 = mul i32 %29, %5, !dbg !24
  %31 = shl nuw nsw i32 %27, 5, !dbg !24
  %32 = or disjoint i32 %31, %16, !dbg !24
  %33 = add i32 %30, %32, !dbg !24
  %34 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !25
  %35 = shl i32 %33, 1, !dbg !25
  %36 = select i1 %28, i32 %35, i32 -2147483648, !dbg !25
  %37 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %34, i32 %36, i32 0, i32 0), !dbg !25
  %38 = or disjoint i32 %32, 16, !dbg !26
  %39 = add i32 %38, %30, !dbg !26
  %40 = shl i32 %39, 1, !dbg !27
  %41 = select i1 %28, i32 %40, i32 -2147483648, !dbg !27
  %42 = tail call i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) %34, i32 %41, i32 0, i32 0), !dbg !27
  %43 = insertelement <2 x i16> poison, i16 %37, i64 0, !dbg !25
  %44 = insertelement <2 x i16> %43, i16 %42, i64 1, !dbg !25
  %45 = bitcast <2 x i16> %44 to <2 x half>, !dbg !25
  %46 = fpext <2 x half> %45 to <2 x float>, !dbg !25
  %47 = shufflevector <1 x float> %22, <1 x float> %25, <2 x i32> <i32 0, i32 1>, !dbg !28
  %48 = fmul <2 x float> %47, %46, !dbg !28
  %49 = extractelement <2 x float> %48, i64 0, !dbg !28
  %50 = extractelement <2 x float> %48, i64 1, !dbg !28
  %51 = fsub float %49, %50, !dbg !28
  %52 = fptrunc float %51 to half, !dbg !29
  %53 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %4, i16 0, i64 2147483646, i32 159744), !dbg !29
  %54 = and i32 %10, 192, !dbg !29
  %55 = icmp eq i32 %54, 0, !dbg !29
  %56 = and i1 %28, %55, !dbg !29
  %57 = bitcast half %52 to i16, !dbg !29
  %58 = select i1 %56, i32 %35, i32 -2147483648, !dbg !29
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %57, ptr addrspace(8) %53, i32 %58, i32 0, i32 0), !dbg !29
  %59 = shufflevector <1 x float> %25, <1 x float> %22, <2 x i32> <i32 0, i32 1>, !dbg !30
  %60 = fmul <2 x float> %59, %46, !dbg !30
  %61 = extractelement <2 x float> %60, i64 0, !dbg !31
  %62 = extractelement <2 x float> %60, i64 1, !dbg !31
  %63 = fadd float %61, %62, !dbg !31
  %64 = fptrunc float %63 to half, !dbg !15
  %65 = bitcast half %64 to i16, !dbg !15
  %66 = select i1 %56, i32 %40, i32 -2147483648, !dbg !15
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %65, ptr addrspace(8) %53, i32 %66, i32 0, i32 0), !dbg !15
  ret void, !dbg !32
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i16 @llvm.amdgcn.raw.ptr.buffer.load.i16(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #5

attributes #0 = { mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "rope.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "rope_kernel", linkageName: "rope_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !9, !11, !11, !7, !10, !13, !13}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !14, size: 64, dwarfAddressSpace: 1)
!14 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!15 = !DILocation(line: 22, column: 5, scope: !4)
!16 = !DILocation(line: 10, column: 13, scope: !4)
!17 = !DILocation(line: 11, column: 11, scope: !4)
!18 = !DILocation(line: 12, column: 9, scope: !4)
!19 = !DILocation(line: 13, column: 11, scope: !4)
!20 = !DILocation(line: 14, column: 11, scope: !4)
!21 = !DILocation(line: 16, column: 12, scope: !4)
!22 = !DILocation(line: 17, column: 12, scope: !4)
!23 = !DILocation(line: 18, column: 11, scope: !4)
!24 = !DILocation(line: 19, column: 17, scope: !4)
!25 = !DILocation(line: 19, column: 9, scope: !4)
!26 = !DILocation(line: 20, column: 17, scope: !4)
!27 = !DILocation(line: 20, column: 9, scope: !4)
!28 = !DILocation(line: 21, column: 26, scope: !4)
!29 = !DILocation(line: 21, column: 5, scope: !4)
!30 = !DILocation(line: 22, column: 43, scope: !4)
!31 = !DILocation(line: 22, column: 33, scope: !4)
!32 = !DILocation(line: 6, column: 1, scope: !4)
