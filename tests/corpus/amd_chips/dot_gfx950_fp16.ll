; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.50-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %7 = shl nuw nsw i32 %6, 3, !dbg !14
  %8 = and i32 %7, 24, !dbg !14
  %9 = and i32 %6, 32, !dbg !14
  %10 = lshr exact i32 %9, 3, !dbg !14
  %11 = shl nuw nsw i32 %6, 5, !dbg !15
  %12 = and i32 %11, 992, !dbg !15
  %13 = or disjoint i32 %12, %10, !dbg !15
  %14 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !16
  %15 = shl nuw nsw i32 %6, 4, !dbg !16
  %16 = and i32 %15, 960, !dbg !16
  %17 = shl nuw nsw i32 %8, 1, !dbg !16
  %18 = or disjoint i32 %17, %16, !dbg !16
  %19 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %14, i32 %18, i32 0, i32 0), !dbg !16
  %20 = or disjoint i32 %18, 1024, !dbg !16
  %21 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %14, i32 %20, i32 0, i32 0), !dbg !16
  %22 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !17
  %23 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %22, i32 %18, i32 0, i32 0), !dbg !17
  %24 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %22, i32 %20, i32 0, i32 0), !dbg !17
  %.extract = extractelement <4 x i32> %19, i64 0, !dbg !16
  %.extract1 = extractelement <4 x i32> %19, i64 1, !dbg !16
  %.extract2 = extractelement <4 x i32> %19, i64 2, !dbg !16
  %.extract3 = extractelement <4 x i32> %19, i64 3, !dbg !16
  %.extract4 = extractelement <4 x i32> %21, i64 0, !dbg !16
  %.extract5 = extractelement <4 x i32> %21, i64 1, !dbg !16
  %.extract6 = extractelement <4 x i32> %21, i64 2, !dbg !16
  %.extract7 = extractelement <4 x i32> %21, i64 3, !dbg !16
  %25 = and i32 %6, 2, !dbg !16
  %26 = icmp eq i32 %25, 0, !dbg !16
  %27 = select i1 %26, i32 %.extract, i32 %.extract4, !dbg !16
  %28 = select i1 %26, i32 %.extract4, i32 %.extract, !dbg !16
  %29 = select i1 %26, i32 %.extract1, i32 %.extract5, !dbg !16
  %30 = select i1 %26, i32 %.extract5, i32 %.extract1, !dbg !16
  %31 = select i1 %26, i32 %.extract2, i32 %.extract6, !dbg !16
  %32 = select i1 %26, i32 %.extract6, i32 %.extract2, !dbg !16
  %33 = select i1 %26, i32 %.extract3, i32 %.extract7, !dbg !16
  %34 = select i1 %26, i32 %.extract7, i32 %.extract3, !dbg !16
  %35 = and i32 %15, 240, !dbg !16
  %36 = and i32 %6, 16, !dbg !16
  %37 = lshr exact i32 %36, 1, !dbg !16
  %38 = or disjoint i32 %35, %37, !dbg !16
  %39 = or disjoint i32 %38, %10, !dbg !16
  %40 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %39, i32 %27), !dbg !16
  %41 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %39, i32 %29), !dbg !16
  %42 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %39, i32 %31), !dbg !16
  %43 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %39, i32 %33), !dbg !16
  %44 = xor i32 %39, 8, !dbg !16
  %45 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %44, i32 %28), !dbg !16
  %46 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %44, i32 %30), !dbg !16
  %47 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %44, i32 %32), !dbg !16
  %48 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %44, i32 %34), !dbg !16
  %49 = icmp eq i32 %36, 0, !dbg !16
  %50 = select i1 %49, i32 %40, i32 %45, !dbg !16
  %51 = select i1 %49, i32 %45, i32 %40, !dbg !16
  %52 = select i1 %49, i32 %41, i32 %46, !dbg !16
  %53 = select i1 %49, i32 %46, i32 %41, !dbg !16
  %54 = select i1 %49, i32 %42, i32 %47, !dbg !16
  %55 = select i1 %49, i32 %47, i32 %42, !dbg !16
  %56 = select i1 %49, i32 %43, i32 %48, !dbg !16
  %57 = select i1 %49, i32 %48, i32 %43, !dbg !16
  %58 = bitcast i32 %50 to <2 x half>, !dbg !16
  %59 = bitcast i32 %52 to <2 x half>, !dbg !16
  %60 = bitcast i32 %54 to <2 x half>, !dbg !16
  %61 = shufflevector <2 x half> %60, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %62 = bitcast i32 %56 to <2 x half>, !dbg !16
  %63 = shufflevector <2 x half> %62, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %64 = bitcast i32 %51 to <2 x half>, !dbg !16
  %65 = bitcast i32 %53 to <2 x half>, !dbg !16
  %66 = bitcast i32 %55 to <2 x half>, !dbg !16
  %67 = shufflevector <2 x half> %66, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %68 = bitcast i32 %57 to <2 x half>, !dbg !16
  %69 = shufflevector <2 x half> %68, <2 x half> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %70 = and i32 %15, 1008, !dbg !17
  %71 = and i32 %6, 48, !dbg !17
  %72 = xor i32 %70, %71, !dbg !17
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %72, !dbg !17
  store <4 x i32> %23, ptr addrspace(3) %73, align 16, !dbg !17
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %73, i32 1024, !dbg !17
  store <4 x i32> %24, ptr addrspace(3) %74, align 16, !dbg !17
  fence syncscope("workgroup") release, !dbg !17, !mmra !18
  tail call void @llvm.amdgcn.s.barrier(), !dbg !17
  fence syncscope("workgroup") acquire, !dbg !17, !mmra !18
  %75 = and i32 %15, 192, !dbg !17
  %76 = shl nuw nsw i32 %36, 1, !dbg !17
  %77 = icmp eq i32 %9, 0, !dbg !17
  %78 = select i1 %77, i32 0, i32 544, !dbg !17
  %79 = xor i32 %78, %76, !dbg !17
  %80 = or disjoint i32 %75, %79, !dbg !17
  %81 = or disjoint i32 %80, %8, !dbg !17
  %82 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %81, !dbg !17
  %83 = tail call <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) %82), !dbg !17
  %84 = getelementptr inbounds nuw i8, ptr addrspace(3) %82, i32 1024, !dbg !17
  %85 = tail call <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) nonnull %84), !dbg !17
  %86 = xor i32 %81, 272, !dbg !17
  %87 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %86, !dbg !17
  %88 = tail call <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) %87), !dbg !17
  %89 = getelementptr inbounds nuw i8, ptr addrspace(3) %87, i32 1024, !dbg !17
  %90 = tail call <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) nonnull %89), !dbg !17
  %91 = shufflevector <2 x half> %58, <2 x half> %59, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %92 = shufflevector <8 x half> %91, <8 x half> %61, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 9, i32 poison, i32 poison>, !dbg !19
  %93 = shufflevector <8 x half> %92, <8 x half> %63, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 9>, !dbg !19
  %94 = shufflevector <2 x half> %64, <2 x half> %65, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %95 = shufflevector <8 x half> %94, <8 x half> %67, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 9, i32 poison, i32 poison>, !dbg !19
  %96 = shufflevector <8 x half> %95, <8 x half> %69, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 9>, !dbg !19
  %97 = shufflevector <4 x half> %83, <4 x half> %88, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, !dbg !19
  %98 = shufflevector <4 x half> %85, <4 x half> %90, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, !dbg !19
  %99 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %97, <8 x half> %93, <16 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !19
  %100 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half> %98, <8 x half> %96, <16 x float> %99, i32 0, i32 0, i32 0), !dbg !19
  %101 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !20
  %102 = shufflevector <16 x float> %100, <16 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !20
  %103 = shl nuw nsw i32 %13, 2, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %102, ptr addrspace(8) %101, i32 %103, i32 0, i32 0), !dbg !20
  %104 = shufflevector <16 x float> %100, <16 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !20
  %105 = or disjoint i32 %103, 32, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %104, ptr addrspace(8) %101, i32 %105, i32 0, i32 0), !dbg !20
  %106 = shufflevector <16 x float> %100, <16 x float> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>, !dbg !20
  %107 = or disjoint i32 %103, 64, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %106, ptr addrspace(8) %101, i32 %107, i32 0, i32 0), !dbg !20
  %108 = shufflevector <16 x float> %100, <16 x float> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>, !dbg !20
  %109 = or disjoint i32 %103, 96, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %108, ptr addrspace(8) %101, i32 %109, i32 0, i32 0), !dbg !20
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
declare <4 x half> @llvm.amdgcn.ds.read.tr16.b64.v4f16(ptr addrspace(3) captures(none)) #6

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x16.f16(<8 x half>, <8 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #8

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
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DILocation(line: 7, column: 12, scope: !4)
!14 = !DILocation(line: 7, column: 43, scope: !4)
!15 = !DILocation(line: 8, column: 14, scope: !4)
!16 = !DILocation(line: 8, column: 35, scope: !4)
!17 = !DILocation(line: 8, column: 58, scope: !4)
!18 = !{!"amdgpu-synchronize-as", !"local"}
!19 = !DILocation(line: 8, column: 28, scope: !4)
!20 = !DILocation(line: 8, column: 5, scope: !4)
!21 = !DILocation(line: 6, column: 1, scope: !4)
