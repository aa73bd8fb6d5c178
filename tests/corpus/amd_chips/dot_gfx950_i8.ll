; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.50-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %7 = and i32 %6, 31, !dbg !13
  %8 = lshr i32 %6, 3, !dbg !14
  %9 = and i32 %8, 4, !dbg !14
  %10 = shl nuw nsw i32 %6, 4, !dbg !15
  %11 = and i32 %10, 1008, !dbg !15
  %12 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !16
  %13 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %12, i32 %11, i32 0, i32 0), !dbg !16
  %14 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !17
  %15 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %14, i32 %11, i32 0, i32 0), !dbg !17
  %.extract = extractelement <4 x i32> %13, i64 0, !dbg !16
  %.extract1 = extractelement <4 x i32> %13, i64 1, !dbg !16
  %.extract2 = extractelement <4 x i32> %13, i64 2, !dbg !16
  %.extract3 = extractelement <4 x i32> %13, i64 3, !dbg !16
  %16 = shl nuw nsw i32 %7, 3, !dbg !16
  %17 = or disjoint i32 %16, %9, !dbg !16
  %18 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %.extract), !dbg !16
  %19 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %.extract1), !dbg !16
  %20 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %.extract2), !dbg !16
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %17, i32 %.extract3), !dbg !16
  %22 = bitcast i32 %18 to <4 x i8>, !dbg !16
  %23 = bitcast i32 %19 to <4 x i8>, !dbg !16
  %24 = bitcast i32 %20 to <4 x i8>, !dbg !16
  %25 = shufflevector <4 x i8> %24, <4 x i8> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %26 = bitcast i32 %21 to <4 x i8>, !dbg !16
  %27 = shufflevector <4 x i8> %26, <4 x i8> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %28 = and i32 %10, 752, !dbg !17
  %29 = and i32 %6, 16, !dbg !17
  %30 = icmp eq i32 %29, 0, !dbg !17
  %31 = select i1 %30, i32 0, i32 272, !dbg !17
  %32 = xor i32 %31, %28, !dbg !17
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %32, !dbg !17
  store <4 x i32> %15, ptr addrspace(3) %33, align 16, !dbg !17
  fence syncscope("workgroup") release, !dbg !17, !mmra !18
  tail call void @llvm.amdgcn.s.barrier(), !dbg !17
  fence syncscope("workgroup") acquire, !dbg !17, !mmra !18
  %34 = and i32 %10, 736, !dbg !17
  %35 = shl nuw nsw i32 %6, 3, !dbg !17
  %36 = and i32 %35, 8, !dbg !17
  %37 = or disjoint i32 %34, %36, !dbg !17
  %38 = or disjoint i32 %37, %29, !dbg !17
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %38, !dbg !17
  %40 = tail call <2 x i32> @llvm.amdgcn.ds.read.tr8.b64.v2i32(ptr addrspace(3) %39), !dbg !17
  %41 = bitcast <2 x i32> %40 to <8 x i8>, !dbg !17
  %42 = xor i32 %38, 272, !dbg !17
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %42, !dbg !17
  %44 = tail call <2 x i32> @llvm.amdgcn.ds.read.tr8.b64.v2i32(ptr addrspace(3) nonnull %43), !dbg !17
  %45 = bitcast <2 x i32> %44 to <8 x i8>, !dbg !17
  %46 = shufflevector <4 x i8> %22, <4 x i8> %23, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %47 = shufflevector <16 x i8> %46, <16 x i8> %25, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 18, i32 19, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %48 = shufflevector <16 x i8> %47, <16 x i8> %27, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 18, i32 19>, !dbg !19
  %49 = bitcast <16 x i8> %48 to <4 x i32>, !dbg !19
  %50 = shufflevector <8 x i8> %41, <8 x i8> %45, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>, !dbg !19
  %51 = bitcast <16 x i8> %50 to <4 x i32>, !dbg !19
  %52 = tail call <16 x i32> @llvm.amdgcn.mfma.i32.32x32x32.i8(<4 x i32> %51, <4 x i32> %49, <16 x i32> zeroinitializer, i32 0, i32 0, i32 0), !dbg !19
  %53 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !20
  %54 = shufflevector <16 x i32> %52, <16 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !20
  %55 = shl nuw nsw i32 %7, 7, !dbg !20
  %56 = shl nuw nsw i32 %9, 2, !dbg !20
  %57 = or disjoint i32 %55, %56, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %54, ptr addrspace(8) %53, i32 %57, i32 0, i32 0), !dbg !20
  %58 = shufflevector <16 x i32> %52, <16 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !20
  %59 = or disjoint i32 %57, 32, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %58, ptr addrspace(8) %53, i32 %59, i32 0, i32 0), !dbg !20
  %60 = shufflevector <16 x i32> %52, <16 x i32> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>, !dbg !20
  %61 = or disjoint i32 %57, 64, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %60, ptr addrspace(8) %53, i32 %61, i32 0, i32 0), !dbg !20
  %62 = shufflevector <16 x i32> %52, <16 x i32> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>, !dbg !20
  %63 = or disjoint i32 %57, 96, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %62, ptr addrspace(8) %53, i32 %63, i32 0, i32 0), !dbg !20
  ret void, !dbg !21
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare <2 x i32> @llvm.amdgcn.ds.read.tr8.b64.v2i32(ptr addrspace(3) captures(none)) #6

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x i32> @llvm.amdgcn.mfma.i32.32x32x32.i8(<4 x i32>, <4 x i32>, <16 x i32>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #8

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #7 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #8 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "dot.py", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "dot_kernel", linkageName: "dot_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !9, !11, !11}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "int", size: 8, encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DILocation(line: 7, column: 12, scope: !4)
!14 = !DILocation(line: 7, column: 43, scope: !4)
!15 = !DILocation(line: 8, column: 43, scope: !4)
!16 = !DILocation(line: 8, column: 35, scope: !4)
!17 = !DILocation(line: 8, column: 58, scope: !4)
!18 = !{!"amdgpu-synchronize-as", !"local"}
!19 = !DILocation(line: 8, column: 28, scope: !4)
!20 = !DILocation(line: 8, column: 5, scope: !4)
!21 = !DILocation(line: 6, column: 1, scope: !4)
