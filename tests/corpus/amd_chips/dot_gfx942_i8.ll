; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %7 = and i32 %6, 31, !dbg !13
  %8 = and i32 %6, 1, !dbg !14
  %9 = and i32 %6, 32, !dbg !14
  %10 = lshr exact i32 %9, 3, !dbg !14
  %11 = shl nuw nsw i32 %6, 4, !dbg !15
  %12 = and i32 %11, 1008, !dbg !15
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !16
  %14 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %13, i32 %12, i32 0, i32 0), !dbg !16
  %15 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !17
  %16 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %15, i32 %12, i32 0, i32 0), !dbg !17
  %.extract = extractelement <4 x i32> %14, i64 0, !dbg !16
  %.extract1 = extractelement <4 x i32> %14, i64 1, !dbg !16
  %.extract2 = extractelement <4 x i32> %14, i64 2, !dbg !16
  %.extract3 = extractelement <4 x i32> %14, i64 3, !dbg !16
  %17 = icmp eq i32 %8, 0, !dbg !16
  %18 = select i1 %17, i32 %.extract, i32 %.extract2, !dbg !16
  %19 = select i1 %17, i32 %.extract2, i32 %.extract, !dbg !16
  %20 = select i1 %17, i32 %.extract1, i32 %.extract3, !dbg !16
  %21 = select i1 %17, i32 %.extract3, i32 %.extract1, !dbg !16
  %22 = shl nuw nsw i32 %7, 3, !dbg !16
  %23 = or disjoint i32 %22, %10, !dbg !16
  %24 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %18), !dbg !16
  %25 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %20), !dbg !16
  %26 = xor i32 %23, 4, !dbg !16
  %27 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %26, i32 %19), !dbg !16
  %28 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %26, i32 %21), !dbg !16
  %29 = icmp eq i32 %9, 0, !dbg !16
  %30 = select i1 %29, i32 %24, i32 %27, !dbg !16
  %31 = select i1 %29, i32 %27, i32 %24, !dbg !16
  %32 = select i1 %29, i32 %25, i32 %28, !dbg !16
  %33 = select i1 %29, i32 %28, i32 %25, !dbg !16
  %34 = bitcast i32 %30 to <4 x i8>, !dbg !16
  %35 = bitcast i32 %32 to <4 x i8>, !dbg !16
  %36 = bitcast i32 %31 to <4 x i8>, !dbg !16
  %37 = bitcast i32 %33 to <4 x i8>, !dbg !16
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %12, !dbg !17
  store <4 x i32> %16, ptr addrspace(3) %38, align 16, !dbg !17
  fence syncscope("workgroup") release, !dbg !17, !mmra !18
  tail call void @llvm.amdgcn.s.barrier(), !dbg !17
  fence syncscope("workgroup") acquire, !dbg !17, !mmra !18
  %39 = shl nuw nsw i32 %9, 3, !dbg !17
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %39, !dbg !17
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %40, i32 %7, !dbg !17
  %42 = load <1 x i8>, ptr addrspace(3) %41, align 1, !dbg !17
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 32, !dbg !17
  %44 = load <1 x i8>, ptr addrspace(3) %43, align 1, !dbg !17
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 64, !dbg !17
  %46 = load <1 x i8>, ptr addrspace(3) %45, align 1, !dbg !17
  %47 = shufflevector <1 x i8> %46, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 96, !dbg !17
  %49 = load <1 x i8>, ptr addrspace(3) %48, align 1, !dbg !17
  %50 = shufflevector <1 x i8> %49, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 128, !dbg !17
  %52 = load <1 x i8>, ptr addrspace(3) %51, align 1, !dbg !17
  %53 = shufflevector <1 x i8> %52, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 160, !dbg !17
  %55 = load <1 x i8>, ptr addrspace(3) %54, align 1, !dbg !17
  %56 = shufflevector <1 x i8> %55, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 192, !dbg !17
  %58 = load <1 x i8>, ptr addrspace(3) %57, align 1, !dbg !17
  %59 = shufflevector <1 x i8> %58, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 224, !dbg !17
  %61 = load <1 x i8>, ptr addrspace(3) %60, align 1, !dbg !17
  %62 = shufflevector <1 x i8> %61, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 512, !dbg !17
  %64 = load <1 x i8>, ptr addrspace(3) %63, align 1, !dbg !17
  %65 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 544, !dbg !17
  %66 = load <1 x i8>, ptr addrspace(3) %65, align 1, !dbg !17
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 576, !dbg !17
  %68 = load <1 x i8>, ptr addrspace(3) %67, align 1, !dbg !17
  %69 = shufflevector <1 x i8> %68, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 608, !dbg !17
  %71 = load <1 x i8>, ptr addrspace(3) %70, align 1, !dbg !17
  %72 = shufflevector <1 x i8> %71, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 640, !dbg !17
  %74 = load <1 x i8>, ptr addrspace(3) %73, align 1, !dbg !17
  %75 = shufflevector <1 x i8> %74, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %76 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 672, !dbg !17
  %77 = load <1 x i8>, ptr addrspace(3) %76, align 1, !dbg !17
  %78 = shufflevector <1 x i8> %77, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %79 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 704, !dbg !17
  %80 = load <1 x i8>, ptr addrspace(3) %79, align 1, !dbg !17
  %81 = shufflevector <1 x i8> %80, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %82 = getelementptr inbounds nuw i8, ptr addrspace(3) %41, i32 736, !dbg !17
  %83 = load <1 x i8>, ptr addrspace(3) %82, align 1, !dbg !17
  %84 = shufflevector <1 x i8> %83, <1 x i8> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %85 = shufflevector <4 x i8> %34, <4 x i8> %35, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, !dbg !19
  %86 = bitcast <8 x i8> %85 to i64, !dbg !19
  %87 = shufflevector <4 x i8> %36, <4 x i8> %37, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7>, !dbg !19
  %88 = bitcast <8 x i8> %87 to i64, !dbg !19
  %89 = shufflevector <1 x i8> %42, <1 x i8> %44, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %90 = shufflevector <8 x i8> %89, <8 x i8> %47, <8 x i32> <i32 0, i32 1, i32 8, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %91 = shufflevector <8 x i8> %90, <8 x i8> %50, <8 x i32> <i32 0, i32 1, i32 2, i32 8, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %92 = shufflevector <8 x i8> %91, <8 x i8> %53, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 poison, i32 poison, i32 poison>, !dbg !19
  %93 = shufflevector <8 x i8> %92, <8 x i8> %56, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 8, i32 poison, i32 poison>, !dbg !19
  %94 = shufflevector <8 x i8> %93, <8 x i8> %59, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 poison>, !dbg !19
  %95 = shufflevector <8 x i8> %94, <8 x i8> %62, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 8>, !dbg !19
  %96 = bitcast <8 x i8> %95 to i64, !dbg !19
  %97 = shufflevector <1 x i8> %64, <1 x i8> %66, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %98 = shufflevector <8 x i8> %97, <8 x i8> %69, <8 x i32> <i32 0, i32 1, i32 8, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %99 = shufflevector <8 x i8> %98, <8 x i8> %72, <8 x i32> <i32 0, i32 1, i32 2, i32 8, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %100 = shufflevector <8 x i8> %99, <8 x i8> %75, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 poison, i32 poison, i32 poison>, !dbg !19
  %101 = shufflevector <8 x i8> %100, <8 x i8> %78, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 8, i32 poison, i32 poison>, !dbg !19
  %102 = shufflevector <8 x i8> %101, <8 x i8> %81, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 poison>, !dbg !19
  %103 = shufflevector <8 x i8> %102, <8 x i8> %84, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 8>, !dbg !19
  %104 = bitcast <8 x i8> %103 to i64, !dbg !19
  %105 = tail call <16 x i32> @llvm.amdgcn.mfma.i32.32x32x16.i8(i64 %96, i64 %86, <16 x i32> zeroinitializer, i32 0, i32 0, i32 0), !dbg !19
  %106 = tail call <16 x i32> @llvm.amdgcn.mfma.i32.32x32x16.i8(i64 %104, i64 %88, <16 x i32> %105, i32 0, i32 0, i32 0), !dbg !19
  %107 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !20
  %108 = shufflevector <16 x i32> %106, <16 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !20
  %109 = shl nuw nsw i32 %7, 7, !dbg !20
  %110 = lshr exact i32 %9, 1, !dbg !20
  %111 = or disjoint i32 %109, %110, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %108, ptr addrspace(8) %107, i32 %111, i32 0, i32 0), !dbg !20
  %112 = shufflevector <16 x i32> %106, <16 x i32> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !20
  %113 = or disjoint i32 %111, 32, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %112, ptr addrspace(8) %107, i32 %113, i32 0, i32 0), !dbg !20
  %114 = shufflevector <16 x i32> %106, <16 x i32> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>, !dbg !20
  %115 = or disjoint i32 %111, 64, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %114, ptr addrspace(8) %107, i32 %115, i32 0, i32 0), !dbg !20
  %116 = shufflevector <16 x i32> %106, <16 x i32> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>, !dbg !20
  %117 = or disjoint i32 %111, 96, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32> %116, ptr addrspace(8) %107, i32 %117, i32 0, i32 0), !dbg !20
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

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x i32> @llvm.amdgcn.mfma.i32.32x32x16.i8(i64, i64, <16 x i32>, i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4i32(<4 x i32>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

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
