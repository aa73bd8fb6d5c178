; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu12.01-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
  %7 = and i32 %6, 15, !dbg !11
  %8 = shl nuw nsw i32 %6, 4, !dbg !12
  %9 = and i32 %6, 16, !dbg !12
  %10 = and i32 %8, 496, !dbg !13
  %11 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 822243328), !dbg !14
  %12 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %11, i32 %10, i32 0, i32 0), !dbg !14
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 822243328), !dbg !15
  %14 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %13, i32 %10, i32 0, i32 0), !dbg !15
  %.extract = extractelement <4 x i32> %12, i64 0, !dbg !14
  %.extract1 = extractelement <4 x i32> %12, i64 1, !dbg !14
  %.extract2 = extractelement <4 x i32> %12, i64 2, !dbg !14
  %.extract3 = extractelement <4 x i32> %12, i64 3, !dbg !14
  %15 = shl nuw nsw i32 %7, 1, !dbg !14
  %16 = lshr exact i32 %9, 4, !dbg !14
  %17 = or disjoint i32 %15, %16, !dbg !14
  %18 = shl nuw nsw i32 %17, 2, !dbg !14
  %19 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract), !dbg !14
  %20 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract1), !dbg !14
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract2), !dbg !14
  %22 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract3), !dbg !14
  %23 = bitcast i32 %19 to <2 x bfloat>, !dbg !14
  %24 = bitcast i32 %20 to <2 x bfloat>, !dbg !14
  %25 = bitcast i32 %21 to <2 x bfloat>, !dbg !14
  %26 = shufflevector <2 x bfloat> %25, <2 x bfloat> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !14
  %27 = bitcast i32 %22 to <2 x bfloat>, !dbg !14
  %28 = shufflevector <2 x bfloat> %27, <2 x bfloat> poison, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !14
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %10, !dbg !15
  store <4 x i32> %14, ptr addrspace(3) %29, align 16, !dbg !15
  fence syncscope("workgroup") release, !dbg !15
  tail call void @llvm.amdgcn.s.barrier.signal(i32 -1), !dbg !15
  tail call void @llvm.amdgcn.s.barrier.wait(i16 -1), !dbg !15
  fence syncscope("workgroup") acquire, !dbg !15
  %30 = shl nuw nsw i32 %9, 4, !dbg !15
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %30, !dbg !15
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %31, i32 %15, !dbg !15
  %33 = load <1 x bfloat>, ptr addrspace(3) %32, align 2, !dbg !15
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 32, !dbg !15
  %35 = load <1 x bfloat>, ptr addrspace(3) %34, align 2, !dbg !15
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 64, !dbg !15
  %37 = load <1 x bfloat>, ptr addrspace(3) %36, align 2, !dbg !15
  %38 = shufflevector <1 x bfloat> %37, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 96, !dbg !15
  %40 = load <1 x bfloat>, ptr addrspace(3) %39, align 2, !dbg !15
  %41 = shufflevector <1 x bfloat> %40, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 128, !dbg !15
  %43 = load <1 x bfloat>, ptr addrspace(3) %42, align 2, !dbg !15
  %44 = shufflevector <1 x bfloat> %43, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 160, !dbg !15
  %46 = load <1 x bfloat>, ptr addrspace(3) %45, align 2, !dbg !15
  %47 = shufflevector <1 x bfloat> %46, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 192, !dbg !15
  %49 = load <1 x bfloat>, ptr addrspace(3) %48, align 2, !dbg !15
  %50 = shufflevector <1 x bfloat> %49, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %32, i32 224, !dbg !15
  %52 = load <1 x bfloat>, ptr addrspace(3) %51, align 2, !dbg !15
  %53 = shufflevector <1 x bfloat> %52, <1 x bfloat> poison, <8 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !15
  %54 = shufflevector <2 x bfloat> %23, <2 x bfloat> %24, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %55 = shufflevector <8 x bfloat> %54, <8 x bfloat> %26, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 9, i32 poison, i32 poison>, !dbg !16
  %56 = shufflevector <8 x bfloat> %55, <8 x bfloat> %28, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 9>, !dbg !16
  %57 = bitcast <8 x bfloat> %56 to <8 x i16>, !dbg !16
  %58 = shufflevector <1 x bfloat> %33, <1 x bfloat> %35, <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %59 = shufflevector <8 x bfloat> %58, <8 x bfloat> %38, <8 x i32> <i32 0, i32 1, i32 8, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %60 = shufflevector <8 x bfloat> %59, <8 x bfloat> %41, <8 x i32> <i32 0, i32 1, i32 2, i32 8, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %61 = shufflevector <8 x bfloat> %60, <8 x bfloat> %44, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 8, i32 poison, i32 poison, i32 poison>, !dbg !16
  %62 = shufflevector <8 x bfloat> %61, <8 x bfloat> %47, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 8, i32 poison, i32 poison>, !dbg !16
  %63 = shufflevector <8 x bfloat> %62, <8 x bfloat> %50, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 8, i32 poison>, !dbg !16
  %64 = shufflevector <8 x bfloat> %63, <8 x bfloat> %53, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 8>, !dbg !16
  %65 = bitcast <8 x bfloat> %64 to <8 x i16>, !dbg !16
  %66 = tail call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16.v8f32.v8i16(<8 x i16> %65, <8 x i16> %57, <8 x float> zeroinitializer), !dbg !16
  %67 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 822243328), !dbg !17
  %68 = shufflevector <8 x float> %66, <8 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !17
  %69 = shl nuw nsw i32 %7, 6, !dbg !17
  %70 = shl nuw nsw i32 %9, 1, !dbg !17
  %71 = or disjoint i32 %69, %70, !dbg !17
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %68, ptr addrspace(8) %67, i32 %71, i32 0, i32 0), !dbg !17
  %72 = shufflevector <8 x float> %66, <8 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>, !dbg !17
  %73 = or disjoint i32 %71, 16, !dbg !17
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %72, ptr addrspace(8) %67, i32 %73, i32 0, i32 0), !dbg !17
  ret void, !dbg !18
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
declare void @llvm.amdgcn.s.barrier.signal(i32 immarg) #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier.wait(i16 immarg) #5

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16.v8f32.v8i16(<8 x i16>, <8 x i16>, <8 x float>) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,32" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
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
!13 = !DILocation(line: 8, column: 43, scope: !4)
!14 = !DILocation(line: 8, column: 35, scope: !4)
!15 = !DILocation(line: 8, column: 58, scope: !4)
!16 = !DILocation(line: 8, column: 28, scope: !4)
!17 = !DILocation(line: 8, column: 5, scope: !4)
!18 = !DILocation(line: 6, column: 1, scope: !4)
