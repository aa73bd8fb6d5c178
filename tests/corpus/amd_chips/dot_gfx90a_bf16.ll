; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.0a-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
  %7 = and i32 %6, 15, !dbg !11
  %8 = and i32 %6, 48, !dbg !12
  %9 = shl nuw nsw i32 %6, 3, !dbg !12
  %10 = shl nuw nsw i32 %7, 6, !dbg !13
  %11 = or disjoint i32 %10, %8, !dbg !13
  %12 = and i32 %9, 504, !dbg !14
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !15
  %14 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %13, i32 %12, i32 0, i32 0), !dbg !15
  %15 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !16
  %16 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %15, i32 %12, i32 0, i32 0), !dbg !16
  %.extract = extractelement <2 x i32> %14, i64 0, !dbg !15
  %.extract1 = extractelement <2 x i32> %14, i64 1, !dbg !15
  %17 = shl nuw nsw i32 %7, 4, !dbg !15
  %18 = lshr exact i32 %8, 2, !dbg !15
  %19 = or disjoint i32 %17, %18, !dbg !15
  %20 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %19, i32 %.extract), !dbg !15
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %19, i32 %.extract1), !dbg !15
  %extelt.offset = lshr i32 %21, 16, !dbg !15
  %22 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %12, !dbg !16
  store <2 x i32> %16, ptr addrspace(3) %22, align 8, !dbg !16
  fence syncscope("workgroup") release, !dbg !16, !mmra !17
  tail call void @llvm.amdgcn.s.barrier(), !dbg !16
  fence syncscope("workgroup") acquire, !dbg !16, !mmra !17
  %23 = shl nuw nsw i32 %8, 3, !dbg !16
  %24 = shl nuw nsw i32 %7, 1, !dbg !16
  %25 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %23, !dbg !16
  %26 = getelementptr inbounds nuw i8, ptr addrspace(3) %25, i32 %24, !dbg !16
  %27 = load <1 x i16>, ptr addrspace(3) %26, align 2, !dbg !16
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %26, i32 32, !dbg !16
  %29 = load <1 x i16>, ptr addrspace(3) %28, align 2, !dbg !16
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %26, i32 64, !dbg !16
  %31 = load <1 x i16>, ptr addrspace(3) %30, align 2, !dbg !16
  %32 = shufflevector <1 x i16> %31, <1 x i16> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !16
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %26, i32 96, !dbg !16
  %34 = load <1 x i16>, ptr addrspace(3) %33, align 2, !dbg !16
  %35 = shufflevector <1 x i16> %34, <1 x i16> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !16
  %36 = insertelement <2 x i32> poison, i32 %20, i64 0, !dbg !18
  %37 = bitcast <2 x i32> %36 to <4 x i16>, !dbg !18
  %38 = insertelement <2 x i32> poison, i32 %21, i64 0, !dbg !18
  %39 = insertelement <2 x i32> %38, i32 %extelt.offset, i64 1, !dbg !18
  %40 = trunc <2 x i32> %39 to <2 x i16>, !dbg !18
  %41 = shufflevector <2 x i16> %40, <2 x i16> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !18
  %42 = shufflevector <4 x i16> %37, <4 x i16> %41, <4 x i32> <i32 0, i32 1, i32 4, i32 5>, !dbg !18
  %43 = shufflevector <1 x i16> %27, <1 x i16> %29, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !18
  %44 = shufflevector <4 x i16> %43, <4 x i16> %32, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !18
  %45 = shufflevector <4 x i16> %44, <4 x i16> %35, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !18
  %46 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16bf16.1k(<4 x i16> %45, <4 x i16> %42, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !18
  %47 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %46, ptr addrspace(8) %47, i32 %11, i32 0, i32 0), !dbg !19
  ret void, !dbg !20
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16bf16.1k(<4 x i16>, <4 x i16>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "dot.py", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "dot_kernel", linkageName: "dot_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !7, !7}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DILocation(line: 7, column: 12, scope: !4)
!12 = !DILocation(line: 7, column: 43, scope: !4)
!13 = !DILocation(line: 8, column: 14, scope: !4)
!14 = !DILocation(line: 8, column: 43, scope: !4)
!15 = !DILocation(line: 8, column: 35, scope: !4)
!16 = !DILocation(line: 8, column: 58, scope: !4)
!17 = !{!"amdgpu-synchronize-as", !"local"}
!18 = !DILocation(line: 8, column: 28, scope: !4)
!19 = !DILocation(line: 8, column: 5, scope: !4)
!20 = !DILocation(line: 6, column: 1, scope: !4)
