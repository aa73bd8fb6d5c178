; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu11.00-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress norecurse nounwind willreturn
define amdgpu_kernel void @dot_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree writeonly captures(none) %2, ptr addrspace(1) inreg nofree readnone captures(none) %3, ptr addrspace(1) inreg nofree readnone captures(none) %4) local_unnamed_addr #0 !dbg !4 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !13
  %7 = and i32 %6, 15, !dbg !13
  %8 = shl nuw nsw i32 %6, 4, !dbg !14
  %9 = and i32 %6, 16, !dbg !14
  %10 = lshr exact i32 %9, 4, !dbg !14
  %11 = and i32 %8, 496, !dbg !15
  %12 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 822243328), !dbg !16
  %13 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %12, i32 %11, i32 0, i32 0), !dbg !16
  %14 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 822243328), !dbg !17
  %15 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %14, i32 %11, i32 0, i32 0), !dbg !17
  %.extract = extractelement <4 x i32> %13, i64 0, !dbg !16
  %.extract1 = extractelement <4 x i32> %13, i64 1, !dbg !16
  %.extract2 = extractelement <4 x i32> %13, i64 2, !dbg !16
  %.extract3 = extractelement <4 x i32> %13, i64 3, !dbg !16
  %16 = shl nuw nsw i32 %7, 1, !dbg !16
  %17 = or disjoint i32 %16, %10, !dbg !16
  %18 = shl nuw nsw i32 %17, 2, !dbg !16
  %19 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract), !dbg !16
  %20 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract1), !dbg !16
  %21 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract2), !dbg !16
  %22 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %18, i32 %.extract3), !dbg !16
  %23 = xor i32 %18, 4, !dbg !16
  %24 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract), !dbg !16
  %25 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract1), !dbg !16
  %26 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract2), !dbg !16
  %27 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %.extract3), !dbg !16
  %28 = icmp eq i32 %9, 0, !dbg !16
  %29 = select i1 %28, i32 %19, i32 %24, !dbg !16
  %30 = select i1 %28, i32 %24, i32 %19, !dbg !16
  %31 = select i1 %28, i32 %20, i32 %25, !dbg !16
  %32 = select i1 %28, i32 %25, i32 %20, !dbg !16
  %33 = select i1 %28, i32 %21, i32 %26, !dbg !16
  %34 = select i1 %28, i32 %26, i32 %21, !dbg !16
  %35 = select i1 %28, i32 %22, i32 %27, !dbg !16
  %36 = select i1 %28, i32 %27, i32 %22, !dbg !16
  %37 = bitcast i32 %29 to <2 x half>, !dbg !16
  %38 = bitcast i32 %31 to <2 x half>, !dbg !16
  %39 = bitcast i32 %33 to <2 x half>, !dbg !16
  %40 = shufflevector <2 x half> %39, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %41 = bitcast i32 %35 to <2 x half>, !dbg !16
  %42 = shufflevector <2 x half> %41, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %43 = bitcast i32 %30 to <2 x half>, !dbg !16
  %44 = shufflevector <2 x half> %43, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %45 = bitcast i32 %32 to <2 x half>, !dbg !16
  %46 = shufflevector <2 x half> %45, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %47 = bitcast i32 %34 to <2 x half>, !dbg !16
  %48 = shufflevector <2 x half> %47, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %49 = bitcast i32 %36 to <2 x half>, !dbg !16
  %50 = shufflevector <2 x half> %49, <2 x half> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !16
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %11, !dbg !17
  store <4 x i32> %15, ptr addrspace(3) %51, align 16, !dbg !17
  fence syncscope("workgroup") release, !dbg !17
  tail call void @llvm.amdgcn.s.barrier(), !dbg !17
  fence syncscope("workgroup") acquire, !dbg !17
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %16, !dbg !17
  %53 = load <1 x half>, ptr addrspace(3) %52, align 2, !dbg !17
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 32, !dbg !17
  %55 = load <1 x half>, ptr addrspace(3) %54, align 2, !dbg !17
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 64, !dbg !17
  %57 = load <1 x half>, ptr addrspace(3) %56, align 2, !dbg !17
  %58 = shufflevector <1 x half> %57, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 96, !dbg !17
  %60 = load <1 x half>, ptr addrspace(3) %59, align 2, !dbg !17
  %61 = shufflevector <1 x half> %60, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %62 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 128, !dbg !17
  %63 = load <1 x half>, ptr addrspace(3) %62, align 2, !dbg !17
  %64 = shufflevector <1 x half> %63, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %65 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 160, !dbg !17
  %66 = load <1 x half>, ptr addrspace(3) %65, align 2, !dbg !17
  %67 = shufflevector <1 x half> %66, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 192, !dbg !17
  %69 = load <1 x half>, ptr addrspace(3) %68, align 2, !dbg !17
  %70 = shufflevector <1 x half> %69, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %71 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 224, !dbg !17
  %72 = load <1 x half>, ptr addrspace(3) %71, align 2, !dbg !17
  %73 = shufflevector <1 x half> %72, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 256, !dbg !17
  %75 = load <1 x half>, ptr addrspace(3) %74, align 2, !dbg !17
  %76 = shufflevector <1 x half> %75, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %77 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 288, !dbg !17
  %78 = load <1 x half>, ptr addrspace(3) %77, align 2, !dbg !17
  %79 = shufflevector <1 x half> %78, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %80 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 320, !dbg !17
  %81 = load <1 x half>, ptr addrspace(3) %80, align 2, !dbg !17
  %82 = shufflevector <1 x half> %81, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 352, !dbg !17
  %84 = load <1 x half>, ptr addrspace(3) %83, align 2, !dbg !17
  %85 = shufflevector <1 x half> %84, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %86 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 384, !dbg !17
  %87 = load <1 x half>, ptr addrspace(3) %86, align 2, !dbg !17
  %88 = shufflevector <1 x half> %87, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %89 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 416, !dbg !17
  %90 = load <1 x half>, ptr addrspace(3) %89, align 2, !dbg !17
  %91 = shufflevector <1 x half> %90, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %92 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 448, !dbg !17
  %93 = load <1 x half>, ptr addrspace(3) %92, align 2, !dbg !17
  %94 = shufflevector <1 x half> %93, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %95 = getelementptr inbounds nuw i8, ptr addrspace(3) %52, i32 480, !dbg !17
  %96 = load <1 x half>, ptr addrspace(3) %95, align 2, !dbg !17
  %97 = shufflevector <1 x half> %96, <1 x half> poison, <16 x i32> <i32 0, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !17
  %98 = shufflevector <2 x half> %37, <2 x half> %38, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %99 = shufflevector <16 x half> %98, <16 x half> %40, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %100 = shufflevector <16 x half> %99, <16 x half> %42, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %101 = shufflevector <16 x half> %100, <16 x half> %44, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %102 = shufflevector <16 x half> %101, <16 x half> %46, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %103 = shufflevector <16 x half> %102, <16 x half> %48, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !18
  %104 = shufflevector <16 x half> %103, <16 x half> %50, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !18
  %105 = shufflevector <1 x half> %53, <1 x half> %55, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %106 = shufflevector <16 x half> %105, <16 x half> %58, <16 x i32> <i32 0, i32 1, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %107 = shufflevector <16 x half> %106, <16 x half> %61, <16 x i32> <i32 0, i32 1, i32 2, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %108 = shufflevector <16 x half> %107, <16 x half> %64, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %109 = shufflevector <16 x half> %108, <16 x half> %67, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %110 = shufflevector <16 x half> %109, <16 x half> %70, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %111 = shufflevector <16 x half> %110, <16 x half> %73, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %112 = shufflevector <16 x half> %111, <16 x half> %76, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %113 = shufflevector <16 x half> %112, <16 x half> %79, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %114 = shufflevector <16 x half> %113, <16 x half> %82, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %115 = shufflevector <16 x half> %114, <16 x half> %85, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 16, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !18
  %116 = shufflevector <16 x half> %115, <16 x half> %88, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 poison, i32 poison, i32 poison>, !dbg !18
  %117 = shufflevector <16 x half> %116, <16 x half> %91, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 16, i32 poison, i32 poison>, !dbg !18
  %118 = shufflevector <16 x half> %117, <16 x half> %94, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 poison>, !dbg !18
  %119 = shufflevector <16 x half> %118, <16 x half> %97, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 16>, !dbg !18
  %120 = tail call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %119, <16 x half> %104, <8 x float> zeroinitializer), !dbg !18
  %121 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 822243328), !dbg !19
  %.extract4 = extractelement <8 x float> %120, i64 0, !dbg !19
  %122 = shl nuw nsw i32 %7, 6, !dbg !19
  %123 = lshr exact i32 %9, 2, !dbg !19
  %124 = or disjoint i32 %122, %123, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract4, ptr addrspace(8) %121, i32 %124, i32 0, i32 0), !dbg !19
  %.extract5 = extractelement <8 x float> %120, i64 1, !dbg !19
  %125 = or disjoint i32 %124, 8, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract5, ptr addrspace(8) %121, i32 %125, i32 0, i32 0), !dbg !19
  %.extract6 = extractelement <8 x float> %120, i64 2, !dbg !19
  %126 = or disjoint i32 %124, 16, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract6, ptr addrspace(8) %121, i32 %126, i32 0, i32 0), !dbg !19
  %.extract7 = extractelement <8 x float> %120, i64 3, !dbg !19
  %127 = or disjoint i32 %124, 24, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract7, ptr addrspace(8) %121, i32 %127, i32 0, i32 0), !dbg !19
  %.extract8 = extractelement <8 x float> %120, i64 4, !dbg !19
  %128 = or disjoint i32 %124, 32, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract8, ptr addrspace(8) %121, i32 %128, i32 0, i32 0), !dbg !19
  %.extract9 = extractelement <8 x float> %120, i64 5, !dbg !19
  %129 = or disjoint i32 %124, 40, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract9, ptr addrspace(8) %121, i32 %129, i32 0, i32 0), !dbg !19
  %.extract10 = extractelement <8 x float> %120, i64 6, !dbg !19
  %130 = or disjoint i32 %124, 48, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract10, ptr addrspace(8) %121, i32 %130, i32 0, i32 0), !dbg !19
  %.extract11 = extractelement <8 x float> %120, i64 7, !dbg !19
  %131 = or disjoint i32 %124, 56, !dbg !19
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.f32(float %.extract11, ptr addrspace(8) %121, i32 %131, i32 0, i32 0), !dbg !19
  ret void, !dbg !20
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

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half>, <16 x half>, <8 x float>) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.f32(float, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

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
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !10, size: 64, dwarfAddressSpace: 1)
!10 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!13 = !DILocation(line: 7, column: 12, scope: !4)
!14 = !DILocation(line: 7, column: 43, scope: !4)
!15 = !DILocation(line: 8, column: 43, scope: !4)
!16 = !DILocation(line: 8, column: 35, scope: !4)
!17 = !DILocation(line: 8, column: 58, scope: !4)
!18 = !DILocation(line: 8, column: 28, scope: !4)
!19 = !DILocation(line: 8, column: 5, scope: !4)
!20 = !DILocation(line: 6, column: 1, scope: !4)
