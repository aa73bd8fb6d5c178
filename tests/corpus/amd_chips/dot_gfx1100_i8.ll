; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu11.00-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %7 = and i32 %6, 15, !dbg !13
  %8 = shl nuw nsw i32 %6, 3, !dbg !14
  %9 = and i32 %6, 16, !dbg !14
  %10 = lshr exact i32 %9, 2, !dbg !14
  %11 = shl nuw nsw i32 %7, 6, !dbg !15
  %12 = or disjoint i32 %11, %10, !dbg !15
  %13 = and i32 %8, 248, !dbg !16
  %14 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 822243328), !dbg !17
  %15 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %14, i32 %13, i32 0, i32 0), !dbg !17
  %16 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 822243328), !dbg !18
  %17 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %16, i32 %13, i32 0, i32 0), !dbg !18
  %.extract = extractelement <2 x i32> %15, i64 0, !dbg !17
  %.extract1 = extractelement <2 x i32> %15, i64 1, !dbg !17
  %18 = shl nuw nsw i32 %7, 3, !dbg !17
  %19 = lshr exact i32 %9, 2, !dbg !17
  %20 = or disjoint i32 %18, %19, !dbg !17
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %20, i32 %.extract), !dbg !17
  %22 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %20, i32 %.extract1), !dbg !17
  %23 = xor i32 %20, 4, !dbg !17
  %24 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract), !dbg !17
  %25 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract1), !dbg !17
  %26 = icmp eq i32 %9, 0, !dbg !17
  %27 = select i1 %26, i32 %21, i32 %24, !dbg !17
  %28 = select i1 %26, i32 %24, i32 %21, !dbg !17
  %29 = select i1 %26, i32 %22, i32 %25, !dbg !17
  %30 = select i1 %26, i32 %25, i32 %22, !dbg !17
  %31 = bitcast i32 %27 to <4 x i8>, !dbg !17
  %32 = bitcast i32 %29 to <4 x i8>, !dbg !17
  %33 = bitcast i32 %28 to <4 x i8>, !dbg !17
  %34 = shufflevector <4 x i8> %33, <4 x i8> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %35 = bitcast i32 %30 to <4 x i8>, !dbg !17
  %36 = shufflevector <4 x i8> %35, <4 x i8> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %13, !dbg !18
  store <2 x i32> %17, ptr addrspace(3) %37, align 8, !dbg !18
  fence syncscope("workgroup") release, !dbg !18
  tail call void @llvm.amdgcn.s.barrier(), !dbg !18
  fence syncscope("workgroup") acquire, !dbg !18
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %7, !dbg !18
  %39 = load <1 x i8>, ptr addrspace(3) %38, align 1, !dbg !18
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 16, !dbg !18
  %41 = load <1 x i8>, ptr addrspace(3) %40, align 1, !dbg !18
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 32, !dbg !18
  %43 = load <1 x i8>, ptr addrspace(3) %42, align 1, !dbg !18
  %44 = shufflevector <1 x i8> %43, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 48, !dbg !18
  %46 = load <1 x i8>, ptr addrspace(3) %45, align 1, !dbg !18
  %47 = shufflevector <1 x i8> %46, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 64, !dbg !18
  %49 = load <1 x i8>, ptr addrspace(3) %48, align 1, !dbg !18
  %50 = shufflevector <1 x i8> %49, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 80, !dbg !18
  %52 = load <1 x i8>, ptr addrspace(3) %51, align 1, !dbg !18
  %53 = shufflevector <1 x i8> %52, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 96, !dbg !18
  %55 = load <1 x i8>, ptr addrspace(3) %54, align 1, !dbg !18
  %56 = shufflevector <1 x i8> %55, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 112, !dbg !18
  %58 = load <1 x i8>, ptr addrspace(3) %57, align 1, !dbg !18
  %59 = shufflevector <1 x i8> %58, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 128, !dbg !18
  %61 = load <1 x i8>, ptr addrspace(3) %60, align 1, !dbg !18
  %62 = shufflevector <1 x i8> %61, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 144, !dbg !18
  %64 = load <1 x i8>, ptr addrspace(3) %63, align 1, !dbg !18
  %65 = shufflevector <1 x i8> %64, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 160, !dbg !18
  %67 = load <1 x i8>, ptr addrspace(3) %66, align 1, !dbg !18
  %68 = shufflevector <1 x i8> %67, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %69 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 176, !dbg !18
  %70 = load <1 x i8>, ptr addrspace(3) %69, align 1, !dbg !18
  %71 = shufflevector <1 x i8> %70, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 192, !dbg !18
  %73 = load <1 x i8>, ptr addrspace(3) %72, align 1, !dbg !18
  %74 = shufflevector <1 x i8> %73, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 208, !dbg !18
  %76 = load <1 x i8>, ptr addrspace(3) %75, align 1, !dbg !18
  %77 = shufflevector <1 x i8> %76, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 224, !dbg !18
  %79 = load <1 x i8>, ptr addrspace(3) %78, align 1, !dbg !18
  %80 = shufflevector <1 x i8> %79, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %81 = getelementptr inbounds nuw i8, ptr addrspace(3) %38, i32 240, !dbg !18
  %82 = load <1 x i8>, ptr addrspace(3) %81, align 1, !dbg !18
  %83 = shufflevector <1 x i8> %82, <1 x i8> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %84 = shufflevector <4 x i8> %31, <4 x i8> %32, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %85 = shufflevector <16 x i8> %84, <16 x i8> %34, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 18, i32 19, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %86 = shufflevector <16 x i8> %85, <16 x i8> %36, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 18, i32 19>, !dbg !19
  %87 = bitcast <16 x i8> %86 to <4 x i32>, !dbg !19
  %88 = shufflevector <1 x i8> %39, <1 x i8> %41, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %89 = shufflevector <16 x i8> %88, <16 x i8> %44, <16 x i32> <i32 0, i32 1, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %90 = shufflevector <16 x i8> %89, <16 x i8> %47, <16 x i32> <i32 0, i32 1, i32 2, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %91 = shufflevector <16 x i8> %90, <16 x i8> %50, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %92 = shufflevector <16 x i8> %91, <16 x i8> %53, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %93 = shufflevector <16 x i8> %92, <16 x i8> %56, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %94 = shufflevector <16 x i8> %93, <16 x i8> %59, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %95 = shufflevector <16 x i8> %94, <16 x i8> %62, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %96 = shufflevector <16 x i8> %95, <16 x i8> %65, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %97 = shufflevector <16 x i8> %96, <16 x i8> %68, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %98 = shufflevector <16 x i8> %97, <16 x i8> %71, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 16, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !19
  %99 = shufflevector <16 x i8> %98, <16 x i8> %74, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 poison, i32 poison, i32 poison>, !dbg !19
  %100 = shufflevector <16 x i8> %99, <16 x i8> %77, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 16, i32 poison, i32 poison>, !dbg !19
  %101 = shufflevector <16 x i8> %100, <16 x i8> %80, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 poison>, !dbg !19
  %102 = shufflevector <16 x i8> %101, <16 x i8> %83, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 16>, !dbg !19
  %103 = bitcast <16 x i8> %102 to <4 x i32>, !dbg !19
  %104 = tail call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 true, <4 x i32> %103, i1 true, <4 x i32> %87, <8 x i32> zeroinitializer, i1 false), !dbg !19
  %105 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 822243328), !dbg !20
  %.extract2 = extractelement <8 x i32> %104, i64 0, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract2, ptr addrspace(8) %105, i32 %12, i32 0, i32 0), !dbg !20
  %.extract3 = extractelement <8 x i32> %104, i64 1, !dbg !20
  %106 = or disjoint i32 %12, 8, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract3, ptr addrspace(8) %105, i32 %106, i32 0, i32 0), !dbg !20
  %.extract4 = extractelement <8 x i32> %104, i64 2, !dbg !20
  %107 = or disjoint i32 %12, 16, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract4, ptr addrspace(8) %105, i32 %107, i32 0, i32 0), !dbg !20
  %.extract5 = extractelement <8 x i32> %104, i64 3, !dbg !20
  %108 = or disjoint i32 %12, 24, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract5, ptr addrspace(8) %105, i32 %108, i32 0, i32 0), !dbg !20
  %.extract6 = extractelement <8 x i32> %104, i64 4, !dbg !20
  %109 = or disjoint i32 %12, 32, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract6, ptr addrspace(8) %105, i32 %109, i32 0, i32 0), !dbg !20
  %.extract7 = extractelement <8 x i32> %104, i64 5, !dbg !20
  %110 = or disjoint i32 %12, 40, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract7, ptr addrspace(8) %105, i32 %110, i32 0, i32 0), !dbg !20
  %.extract8 = extractelement <8 x i32> %104, i64 6, !dbg !20
  %111 = or disjoint i32 %12, 48, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract8, ptr addrspace(8) %105, i32 %111, i32 0, i32 0), !dbg !20
  %.extract9 = extractelement <8 x i32> %104, i64 7, !dbg !20
  %112 = or disjoint i32 %12, 56, !dbg !20
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 %.extract9, ptr addrspace(8) %105, i32 %112, i32 0, i32 0), !dbg !20
  ret void, !dbg !21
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

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(i1 immarg, <4 x i32>, i1 immarg, <4 x i32>, <8 x i32>, i1 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

attributes #0 = { mustprogress norecurse nounwind willreturn "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,32" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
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
!6 = !{null, !7, !7, !9, !11, !11}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "int", size: 8, encoding: DW_ATE_signed)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DILocation(line: 7, column: 12, scope: !4)
!14 = !DILocation(line: 7, column: 43, scope: !4)
!15 = !DILocation(line: 8, column: 14, scope: !4)
!16 = !DILocation(line: 8, column: 43, scope: !4)
!17 = !DILocation(line: 8, column: 35, scope: !4)
!18 = !DILocation(line: 8, column: 58, scope: !4)
!19 = !DILocation(line: 8, column: 28, scope: !4)
!20 = !DILocation(line: 8, column: 5, scope: !4)
!21 = !DILocation(line: 6, column: 1, scope: !4)
