; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !11
  %7 = and i32 %6, 15, !dbg !11
  %8 = and i32 %6, 56, !dbg !11
  %9 = and i32 %6, 48, !dbg !12
  %10 = lshr exact i32 %9, 1, !dbg !12
  %11 = shl nuw nsw i32 %7, 7, !dbg !13
  %12 = or disjoint i32 %11, %10, !dbg !13
  %13 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !14
  %14 = shl nuw nsw i32 %6, 4, !dbg !14
  %15 = and i32 %14, 1008, !dbg !14
  %16 = tail call <2 x double> @llvm.amdgcn.raw.ptr.buffer.load.v2f64(ptr addrspace(8) %13, i32 %15, i32 0, i32 0), !dbg !14
  %17 = or disjoint i32 %15, 1024, !dbg !14
  %18 = tail call <2 x double> @llvm.amdgcn.raw.ptr.buffer.load.v2f64(ptr addrspace(8) %13, i32 %17, i32 0, i32 0), !dbg !14
  %19 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !15
  %20 = tail call <2 x double> @llvm.amdgcn.raw.ptr.buffer.load.v2f64(ptr addrspace(8) %19, i32 %15, i32 0, i32 0), !dbg !15
  %21 = extractelement <2 x double> %20, i64 0, !dbg !15
  %22 = extractelement <2 x double> %20, i64 1, !dbg !15
  %23 = tail call <2 x double> @llvm.amdgcn.raw.ptr.buffer.load.v2f64(ptr addrspace(8) %19, i32 %17, i32 0, i32 0), !dbg !15
  %24 = extractelement <2 x double> %23, i64 0, !dbg !15
  %25 = extractelement <2 x double> %23, i64 1, !dbg !15
  %26 = xor i32 %15, %8, !dbg !14
  %27 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %26, !dbg !14
  %28 = shufflevector <2 x double> %16, <2 x double> poison, <1 x i32> zeroinitializer, !dbg !14
  store <1 x double> %28, ptr addrspace(3) %27, align 8, !dbg !14
  %29 = xor i32 %26, 8, !dbg !14
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %29, !dbg !14
  %31 = shufflevector <2 x double> %16, <2 x double> poison, <1 x i32> <i32 1>, !dbg !14
  store <1 x double> %31, ptr addrspace(3) %30, align 8, !dbg !14
  %32 = xor i32 %26, 1088, !dbg !14
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %32, !dbg !14
  %34 = shufflevector <2 x double> %18, <2 x double> poison, <1 x i32> zeroinitializer, !dbg !14
  store <1 x double> %34, ptr addrspace(3) %33, align 8, !dbg !14
  %35 = xor i32 %26, 1096, !dbg !14
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %35, !dbg !14
  %37 = shufflevector <2 x double> %18, <2 x double> poison, <1 x i32> <i32 1>, !dbg !14
  store <1 x double> %37, ptr addrspace(3) %36, align 8, !dbg !14
  fence syncscope("workgroup") release, !dbg !14, !mmra !16
  tail call void @llvm.amdgcn.s.barrier(), !dbg !14
  fence syncscope("workgroup") acquire, !dbg !14, !mmra !16
  %38 = shl nuw nsw i32 %7, 7, !dbg !14
  %39 = shl nuw nsw i32 %7, 3, !dbg !14
  %40 = lshr exact i32 %9, 1, !dbg !14
  %41 = xor i32 %39, %40, !dbg !14
  %42 = or disjoint i32 %41, %38, !dbg !14
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %42, !dbg !14
  %44 = load <1 x double>, ptr addrspace(3) %43, align 8, !dbg !14
  %45 = extractelement <1 x double> %44, i64 0, !dbg !14
  %46 = xor i32 %42, 32, !dbg !14
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %46, !dbg !14
  %48 = load <1 x double>, ptr addrspace(3) %47, align 8, !dbg !14
  %49 = extractelement <1 x double> %48, i64 0, !dbg !14
  %50 = xor i32 %42, 64, !dbg !14
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %50, !dbg !14
  %52 = load <1 x double>, ptr addrspace(3) %51, align 8, !dbg !14
  %53 = extractelement <1 x double> %52, i64 0, !dbg !14
  %54 = xor i32 %42, 96, !dbg !14
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %54, !dbg !14
  %56 = load <1 x double>, ptr addrspace(3) %55, align 8, !dbg !14
  %57 = extractelement <1 x double> %56, i64 0, !dbg !14
  %58 = and i32 %6, 32, !dbg !15
  %59 = icmp eq i32 %58, 0, !dbg !15
  %60 = select i1 %59, double %21, double %22, !dbg !15
  %61 = select i1 %59, double %22, double %21, !dbg !15
  %62 = select i1 %59, double %24, double %25, !dbg !15
  %63 = select i1 %59, double %25, double %24, !dbg !15
  %64 = and i32 %6, 1, !dbg !15
  %bc = bitcast double %60 to <2 x i32>, !dbg !15
  %65 = extractelement <2 x i32> %bc, i64 0, !dbg !15
  %66 = shl nuw nsw i32 %64, 7, !dbg !15
  %67 = shl nuw nsw i32 %6, 1, !dbg !15
  %68 = and i32 %67, 124, !dbg !15
  %69 = or disjoint i32 %66, %68, !dbg !15
  %70 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %69, i32 %65), !dbg !15
  %71 = extractelement <2 x i32> %bc, i64 1, !dbg !15
  %72 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %69, i32 %71), !dbg !15
  %73 = insertelement <2 x i32> poison, i32 %70, i64 0, !dbg !15
  %74 = insertelement <2 x i32> %73, i32 %72, i64 1, !dbg !15
  %75 = bitcast <2 x i32> %74 to double, !dbg !15
  %bc2 = bitcast double %61 to <2 x i32>, !dbg !15
  %76 = extractelement <2 x i32> %bc2, i64 0, !dbg !15
  %77 = xor i32 %69, 128, !dbg !15
  %78 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %77, i32 %76), !dbg !15
  %79 = extractelement <2 x i32> %bc2, i64 1, !dbg !15
  %80 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %77, i32 %79), !dbg !15
  %81 = insertelement <2 x i32> poison, i32 %78, i64 0, !dbg !15
  %82 = insertelement <2 x i32> %81, i32 %80, i64 1, !dbg !15
  %83 = bitcast <2 x i32> %82 to double, !dbg !15
  %bc4 = bitcast double %62 to <2 x i32>, !dbg !15
  %84 = extractelement <2 x i32> %bc4, i64 0, !dbg !15
  %85 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %69, i32 %84), !dbg !15
  %86 = extractelement <2 x i32> %bc4, i64 1, !dbg !15
  %87 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %69, i32 %86), !dbg !15
  %88 = insertelement <2 x i32> poison, i32 %85, i64 0, !dbg !15
  %89 = insertelement <2 x i32> %88, i32 %87, i64 1, !dbg !15
  %90 = bitcast <2 x i32> %89 to double, !dbg !15
  %bc6 = bitcast double %63 to <2 x i32>, !dbg !15
  %91 = extractelement <2 x i32> %bc6, i64 0, !dbg !15
  %92 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %77, i32 %91), !dbg !15
  %93 = extractelement <2 x i32> %bc6, i64 1, !dbg !15
  %94 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %77, i32 %93), !dbg !15
  %95 = insertelement <2 x i32> poison, i32 %92, i64 0, !dbg !15
  %96 = insertelement <2 x i32> %95, i32 %94, i64 1, !dbg !15
  %97 = bitcast <2 x i32> %96 to double, !dbg !15
  %98 = icmp eq i32 %64, 0, !dbg !15
  %99 = select i1 %98, double %75, double %83, !dbg !15
  %100 = select i1 %98, double %83, double %75, !dbg !15
  %101 = select i1 %98, double %90, double %97, !dbg !15
  %102 = select i1 %98, double %97, double %90, !dbg !15
  %103 = tail call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %99, double %45, <4 x double> zeroinitializer, i32 0, i32 0, i32 0), !dbg !17
  %104 = tail call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %100, double %49, <4 x double> %103, i32 0, i32 0, i32 0), !dbg !17
  %105 = tail call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %101, double %53, <4 x double> %104, i32 0, i32 0, i32 0), !dbg !17
  %106 = tail call <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double %102, double %57, <4 x double> %105, i32 0, i32 0, i32 0), !dbg !17
  %107 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !18
  %.extract = extractelement <4 x double> %106, i64 0, !dbg !18
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f64(double %.extract, ptr addrspace(8) %107, i32 %12, i32 0, i32 0), !dbg !18
  %.extract8 = extractelement <4 x double> %106, i64 1, !dbg !18
  %108 = or disjoint i32 %12, 32, !dbg !18
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f64(double %.extract8, ptr addrspace(8) %107, i32 %108, i32 0, i32 0), !dbg !18
  %.extract9 = extractelement <4 x double> %106, i64 2, !dbg !18
  %109 = or disjoint i32 %12, 64, !dbg !18
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f64(double %.extract9, ptr addrspace(8) %107, i32 %109, i32 0, i32 0), !dbg !18
  %.extract10 = extractelement <4 x double> %106, i64 3, !dbg !18
  %110 = or disjoint i32 %12, 96, !dbg !18
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f64(double %.extract10, ptr addrspace(8) %107, i32 %110, i32 0, i32 0), !dbg !18
  ret void, !dbg !19
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x double> @llvm.amdgcn.raw.ptr.buffer.load.v2f64(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #5

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <4 x double> @llvm.amdgcn.mfma.f64.16x16x4f64(double, double, <4 x double>, i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f64(double, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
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
!6 = !{null, !7, !7, !7, !9, !9}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "double", size: 64, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!11 = !DILocation(line: 7, column: 12, scope: !4)
!12 = !DILocation(line: 7, column: 43, scope: !4)
!13 = !DILocation(line: 8, column: 14, scope: !4)
!14 = !DILocation(line: 8, column: 35, scope: !4)
!15 = !DILocation(line: 8, column: 58, scope: !4)
!16 = !{!"amdgpu-synchronize-as", !"local"}
!17 = !DILocation(line: 8, column: 28, scope: !4)
!18 = !DILocation(line: 8, column: 5, scope: !4)
!19 = !DILocation(line: 6, column: 1, scope: !4)
