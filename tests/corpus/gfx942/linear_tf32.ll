; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @linear_relu_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree writeonly captures(none) %3, i32 inreg %4, i32 inreg %5, ptr addrspace(1) inreg nofree readnone captures(none) %6, ptr addrspace(1) inreg nofree readnone captures(none) %7) local_unnamed_addr #0 !dbg !4 {
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %10 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %9), !dbg !12
  %11 = lshr i32 %10, 6, !dbg !12
  %12 = and i32 %11, 3, !dbg !12
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !13
  %14 = shl i32 %13, 5, !dbg !13
  %15 = and i32 %9, 63, !dbg !14
  %16 = shl nuw nsw i32 %12, 6, !dbg !14
  %17 = or disjoint i32 %16, %15, !dbg !14
  %18 = lshr i32 %17, 3, !dbg !14
  %19 = and i32 %9, 32, !dbg !14
  %20 = and i32 %9, 31, !dbg !14
  %21 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !15
  %22 = shl i32 %21, 5, !dbg !15
  %23 = shl nuw nsw i32 %9, 1, !dbg !16
  %24 = and i32 %23, 14, !dbg !16
  %25 = mul i32 %5, %14, !dbg !17
  %26 = mul i32 %5, %22, !dbg !18
  %27 = icmp sgt i32 %5, 0, !dbg !19
  %28 = mul i32 %18, %5, !dbg !17
  %29 = add i32 %28, %24, !dbg !17
  %30 = add i32 %29, %25, !dbg !17
  %31 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !20
  %32 = shl i32 %30, 2, !dbg !20
  %33 = select i1 %27, i32 %32, i32 -2147483648, !dbg !20
  %34 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %31, i32 %33, i32 0, i32 0), !dbg !20
  %35 = add i32 %29, %26, !dbg !18
  %36 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !21
  %37 = shl i32 %35, 2, !dbg !21
  %38 = select i1 %27, i32 %37, i32 -2147483648, !dbg !21
  %39 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %36, i32 %38, i32 0, i32 0), !dbg !21
  %40 = shl nuw nsw i32 %17, 3, !dbg !20
  %41 = lshr i32 %17, 1, !dbg !20
  %42 = and i32 %41, 56, !dbg !20
  %43 = xor i32 %42, %40, !dbg !20
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %43, !dbg !20
  store <2 x float> %34, ptr addrspace(3) %44, align 8, !dbg !20
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %40, !dbg !21
  store <2 x float> %39, ptr addrspace(3) %45, align 8, !dbg !21
  %46 = add i32 %5, -16, !dbg !19
  %47 = icmp sgt i32 %46, 0, !dbg !19
  br i1 %47, label %.lr.ph, label %._crit_edge, !dbg !19

.lr.ph:                                           ; preds = %8
  %48 = shl nuw nsw i32 %20, 6
  %49 = shl nuw nsw i32 %9, 2
  %50 = and i32 %49, 56
  %51 = lshr exact i32 %19, 2
  %52 = xor i32 %50, %51
  %53 = or disjoint i32 %52, %48
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %53
  %55 = xor i32 %53, 16
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %55
  %57 = xor i32 %53, 32
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %57
  %59 = xor i32 %53, 48
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %59
  fence syncscope("workgroup") release, !dbg !20, !mmra !22
  tail call void @llvm.amdgcn.s.barrier(), !dbg !20
  fence syncscope("workgroup") acquire, !dbg !20, !mmra !22
  %61 = load <2 x float>, ptr addrspace(3) %54, align 8, !dbg !20
  %62 = load <2 x float>, ptr addrspace(3) %56, align 8, !dbg !20
  %63 = load <2 x float>, ptr addrspace(3) %58, align 8, !dbg !20
  %64 = load <2 x float>, ptr addrspace(3) %60, align 8, !dbg !20
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %.reass.peel = shl i32 %30, 2, !dbg !20
  %65 = add i32 %.reass.peel, 64, !dbg !20
  %66 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %31, i32 %65, i32 0, i32 0), !dbg !20
  tail call void @llvm.amdgcn.sched.barrier(i32 0), !dbg !19
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %48, !dbg !23
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %67, i32 %51, !dbg !23
  %69 = load <2 x float>, ptr addrspace(3) %68, align 8, !dbg !23
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %68, i32 16, !dbg !23
  %71 = load <2 x float>, ptr addrspace(3) %70, align 8, !dbg !23
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %68, i32 32, !dbg !23
  %73 = load <2 x float>, ptr addrspace(3) %72, align 8, !dbg !23
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %68, i32 48, !dbg !23
  %75 = load <2 x float>, ptr addrspace(3) %74, align 8, !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  %.reass3.peel = shl i32 %35, 2, !dbg !21
  %76 = add i32 %.reass3.peel, 64, !dbg !21
  %77 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %36, i32 %76, i32 0, i32 0), !dbg !21
  tail call void @llvm.amdgcn.sched.barrier(i32 1), !dbg !19
  %78 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %61), !dbg !23
  %79 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %62), !dbg !23
  %80 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %63), !dbg !23
  %81 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %64), !dbg !23
  %82 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %69), !dbg !23
  %83 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %71), !dbg !23
  %84 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %73), !dbg !23
  %85 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %75), !dbg !23
  %86 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %82, <2 x float> %78, <16 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %87 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %83, <2 x float> %79, <16 x float> %86, i32 0, i32 0, i32 0), !dbg !23
  %88 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %84, <2 x float> %80, <16 x float> %87, i32 0, i32 0, i32 0), !dbg !23
  %89 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %85, <2 x float> %81, <16 x float> %88, i32 0, i32 0, i32 0), !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  fence syncscope("workgroup") release, !dbg !20, !mmra !22
  tail call void @llvm.amdgcn.s.barrier(), !dbg !20
  fence syncscope("workgroup") acquire, !dbg !20, !mmra !22
  store <2 x float> %66, ptr addrspace(3) %44, align 8, !dbg !20
  store <2 x float> %77, ptr addrspace(3) %45, align 8, !dbg !21
  %90 = icmp samesign ugt i32 %46, 16, !dbg !19
  %91 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 0, i32 1>
  %92 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 2, i32 3>
  %93 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 4, i32 5>
  %94 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 6, i32 7>
  %95 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 8, i32 9>
  %96 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 10, i32 11>
  %97 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 12, i32 13>
  %98 = shufflevector <16 x float> %89, <16 x float> poison, <2 x i32> <i32 14, i32 15>
  br i1 %90, label %.peel.next, label %._crit_edge, !dbg !19

.peel.next:                                       ; preds = %.lr.ph
  %99 = extractelement <16 x float> %89, i64 15, !dbg !23
  %100 = extractelement <16 x float> %89, i64 14, !dbg !23
  %101 = extractelement <16 x float> %89, i64 13, !dbg !23
  %102 = extractelement <16 x float> %89, i64 12, !dbg !23
  %103 = extractelement <16 x float> %89, i64 11, !dbg !23
  %104 = extractelement <16 x float> %89, i64 10, !dbg !23
  %105 = extractelement <16 x float> %89, i64 9, !dbg !23
  %106 = extractelement <16 x float> %89, i64 8, !dbg !23
  %107 = extractelement <16 x float> %89, i64 7, !dbg !23
  %108 = extractelement <16 x float> %89, i64 6, !dbg !23
  %109 = extractelement <16 x float> %89, i64 5, !dbg !23
  %110 = extractelement <16 x float> %89, i64 4, !dbg !23
  %111 = extractelement <16 x float> %89, i64 3, !dbg !23
  %112 = extractelement <16 x float> %89, i64 2, !dbg !23
  %113 = extractelement <16 x float> %89, i64 1, !dbg !23
  %114 = extractelement <16 x float> %89, i64 0, !dbg !23
  %115 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %48
  %116 = getelementptr inbounds nuw i8, ptr addrspace(3) %115, i32 %51
  %117 = getelementptr inbounds nuw i8, ptr addrspace(3) %116, i32 16
  %118 = getelementptr inbounds nuw i8, ptr addrspace(3) %116, i32 32
  %119 = getelementptr inbounds nuw i8, ptr addrspace(3) %116, i32 48
  br label %120, !dbg !19

120:                                              ; preds = %.peel.next, %120
  %121 = phi float [ %114, %.peel.next ], [ %179, %120 ]
  %122 = phi float [ %113, %.peel.next ], [ %180, %120 ]
  %123 = phi float [ %112, %.peel.next ], [ %181, %120 ]
  %124 = phi float [ %111, %.peel.next ], [ %182, %120 ]
  %125 = phi float [ %110, %.peel.next ], [ %183, %120 ]
  %126 = phi float [ %109, %.peel.next ], [ %184, %120 ]
  %127 = phi float [ %108, %.peel.next ], [ %185, %120 ]
  %128 = phi float [ %107, %.peel.next ], [ %186, %120 ]
  %129 = phi float [ %106, %.peel.next ], [ %187, %120 ]
  %130 = phi float [ %105, %.peel.next ], [ %188, %120 ]
  %131 = phi float [ %104, %.peel.next ], [ %189, %120 ]
  %132 = phi float [ %103, %.peel.next ], [ %190, %120 ]
  %133 = phi float [ %102, %.peel.next ], [ %191, %120 ]
  %134 = phi float [ %101, %.peel.next ], [ %192, %120 ]
  %135 = phi float [ %100, %.peel.next ], [ %193, %120 ]
  %136 = phi float [ %99, %.peel.next ], [ %194, %120 ]
  %137 = phi i32 [ 16, %.peel.next ], [ %138, %120 ]
  %138 = add i32 %137, 16, !dbg !19
  %.reass = add i32 %138, %30
  fence syncscope("workgroup") release, !dbg !20, !mmra !22
  tail call void @llvm.amdgcn.s.barrier(), !dbg !20
  fence syncscope("workgroup") acquire, !dbg !20, !mmra !22
  %139 = load <2 x float>, ptr addrspace(3) %54, align 8, !dbg !20
  %140 = load <2 x float>, ptr addrspace(3) %56, align 8, !dbg !20
  %141 = load <2 x float>, ptr addrspace(3) %58, align 8, !dbg !20
  %142 = load <2 x float>, ptr addrspace(3) %60, align 8, !dbg !20
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %143 = shl i32 %.reass, 2, !dbg !20
  %144 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %31, i32 %143, i32 0, i32 0), !dbg !20
  tail call void @llvm.amdgcn.sched.barrier(i32 0), !dbg !19
  %145 = load <2 x float>, ptr addrspace(3) %116, align 8, !dbg !23
  %146 = load <2 x float>, ptr addrspace(3) %117, align 8, !dbg !23
  %147 = load <2 x float>, ptr addrspace(3) %118, align 8, !dbg !23
  %148 = load <2 x float>, ptr addrspace(3) %119, align 8, !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  %.reass3 = add i32 %138, %35
  %149 = shl i32 %.reass3, 2, !dbg !21
  %150 = tail call <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) %36, i32 %149, i32 0, i32 0), !dbg !21
  tail call void @llvm.amdgcn.sched.barrier(i32 1), !dbg !19
  %151 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %139), !dbg !23
  %152 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %140), !dbg !23
  %153 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %141), !dbg !23
  %154 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %142), !dbg !23
  %155 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %145), !dbg !23
  %156 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %146), !dbg !23
  %157 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %147), !dbg !23
  %158 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %148), !dbg !23
  %159 = insertelement <16 x float> <float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float poison, float undef, float undef, float undef, float undef, float undef, float undef>, float %121, i64 0, !dbg !23
  %160 = insertelement <16 x float> %159, float %122, i64 1, !dbg !23
  %161 = insertelement <16 x float> %160, float %123, i64 2, !dbg !23
  %162 = insertelement <16 x float> %161, float %124, i64 3, !dbg !23
  %163 = insertelement <16 x float> %162, float %125, i64 4, !dbg !23
  %164 = insertelement <16 x float> %163, float %126, i64 5, !dbg !23
  %165 = insertelement <16 x float> %164, float %127, i64 6, !dbg !23
  %166 = insertelement <16 x float> %165, float %128, i64 7, !dbg !23
  %167 = insertelement <16 x float> %166, float %129, i64 8, !dbg !23
  %168 = insertelement <16 x float> %167, float %130, i64 9, !dbg !23
  %169 = insertelement <16 x float> %168, float %131, i64 10, !dbg !23
  %170 = insertelement <16 x float> %169, float %132, i64 11, !dbg !23
  %171 = insertelement <16 x float> %170, float %133, i64 12, !dbg !23
  %172 = insertelement <16 x float> %171, float %134, i64 13, !dbg !23
  %173 = insertelement <16 x float> %172, float %135, i64 14, !dbg !23
  %174 = insertelement <16 x float> %173, float %136, i64 15, !dbg !23
  %175 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %155, <2 x float> %151, <16 x float> %174, i32 0, i32 0, i32 0), !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 1), !dbg !19
  %176 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %156, <2 x float> %152, <16 x float> %175, i32 0, i32 0, i32 0), !dbg !23
  %177 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %157, <2 x float> %153, <16 x float> %176, i32 0, i32 0, i32 0), !dbg !23
  %178 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %158, <2 x float> %154, <16 x float> %177, i32 0, i32 0, i32 0), !dbg !23
  %179 = extractelement <16 x float> %178, i64 0, !dbg !23
  %180 = extractelement <16 x float> %178, i64 1, !dbg !23
  %181 = extractelement <16 x float> %178, i64 2, !dbg !23
  %182 = extractelement <16 x float> %178, i64 3, !dbg !23
  %183 = extractelement <16 x float> %178, i64 4, !dbg !23
  %184 = extractelement <16 x float> %178, i64 5, !dbg !23
  %185 = extractelement <16 x float> %178, i64 6, !dbg !23
  %186 = extractelement <16 x float> %178, i64 7, !dbg !23
  %187 = extractelement <16 x float> %178, i64 8, !dbg !23
  %188 = extractelement <16 x float> %178, i64 9, !dbg !23
  %189 = extractelement <16 x float> %178, i64 10, !dbg !23
  %190 = extractelement <16 x float> %178, i64 11, !dbg !23
  %191 = extractelement <16 x float> %178, i64 12, !dbg !23
  %192 = extractelement <16 x float> %178, i64 13, !dbg !23
  %193 = extractelement <16 x float> %178, i64 14, !dbg !23
  %194 = extractelement <16 x float> %178, i64 15, !dbg !23
  tail call void @llvm.amdgcn.s.setprio(i16 0), !dbg !19
  fence syncscope("workgroup") release, !dbg !20, !mmra !22
  tail call void @llvm.amdgcn.s.barrier(), !dbg !20
  fence syncscope("workgroup") acquire, !dbg !20, !mmra !22
  store <2 x float> %144, ptr addrspace(3) %44, align 8, !dbg !20
  store <2 x float> %150, ptr addrspace(3) %45, align 8, !dbg !21
  %195 = icmp slt i32 %138, %46, !dbg !19
  br i1 %195, label %120, label %._crit_edge.loopexit, !dbg !19, !llvm.loop !24

._crit_edge.loopexit:                             ; preds = %120
  %196 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 14, i32 15>
  %197 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 12, i32 13>
  %198 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 10, i32 11>
  %199 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 8, i32 9>
  %200 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 6, i32 7>
  %201 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 4, i32 5>
  %202 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 2, i32 3>
  %203 = shufflevector <16 x float> %178, <16 x float> poison, <2 x i32> <i32 0, i32 1>
  br label %._crit_edge, !dbg !19

._crit_edge:                                      ; preds = %._crit_edge.loopexit, %.lr.ph, %8
  %204 = phi <2 x float> [ zeroinitializer, %8 ], [ %91, %.lr.ph ], [ %203, %._crit_edge.loopexit ]
  %205 = phi <2 x float> [ zeroinitializer, %8 ], [ %92, %.lr.ph ], [ %202, %._crit_edge.loopexit ]
  %206 = phi <2 x float> [ zeroinitializer, %8 ], [ %93, %.lr.ph ], [ %201, %._crit_edge.loopexit ]
  %207 = phi <2 x float> [ zeroinitializer, %8 ], [ %94, %.lr.ph ], [ %200, %._crit_edge.loopexit ]
  %208 = phi <2 x float> [ zeroinitializer, %8 ], [ %95, %.lr.ph ], [ %199, %._crit_edge.loopexit ]
  %209 = phi <2 x float> [ zeroinitializer, %8 ], [ %96, %.lr.ph ], [ %198, %._crit_edge.loopexit ]
  %210 = phi <2 x float> [ zeroinitializer, %8 ], [ %97, %.lr.ph ], [ %197, %._crit_edge.loopexit ]
  %211 = phi <2 x float> [ zeroinitializer, %8 ], [ %98, %.lr.ph ], [ %196, %._crit_edge.loopexit ]
  %212 = add i32 %5, 15, !dbg !19
  %213 = icmp sgt i32 %212, 15, !dbg !19
  fence syncscope("workgroup") release, !dbg !20, !mmra !22
  tail call void @llvm.amdgcn.s.barrier(), !dbg !20
  fence syncscope("workgroup") acquire, !dbg !20, !mmra !22
  br i1 %213, label %214, label %._crit_edge._crit_edge, !dbg !23

214:                                              ; preds = %._crit_edge
  %215 = shl nuw nsw i32 %20, 6, !dbg !20
  %216 = lshr exact i32 %19, 2, !dbg !20
  %217 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %215, !dbg !23
  %218 = getelementptr inbounds nuw i8, ptr addrspace(3) %217, i32 %216, !dbg !23
  %219 = getelementptr inbounds nuw i8, ptr addrspace(3) %218, i32 48, !dbg !23
  %220 = load <2 x float>, ptr addrspace(3) %219, align 8, !dbg !23
  %221 = getelementptr inbounds nuw i8, ptr addrspace(3) %218, i32 32, !dbg !23
  %222 = load <2 x float>, ptr addrspace(3) %221, align 8, !dbg !23
  %223 = getelementptr inbounds nuw i8, ptr addrspace(3) %218, i32 16, !dbg !23
  %224 = load <2 x float>, ptr addrspace(3) %223, align 8, !dbg !23
  %225 = load <2 x float>, ptr addrspace(3) %218, align 8, !dbg !23
  %226 = shl nuw nsw i32 %9, 2, !dbg !20
  %227 = and i32 %226, 56, !dbg !20
  %228 = xor i32 %227, %216, !dbg !20
  %229 = or disjoint i32 %228, %215, !dbg !20
  %230 = xor i32 %229, 48, !dbg !20
  %231 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %230, !dbg !20
  %232 = load <2 x float>, ptr addrspace(3) %231, align 8, !dbg !20
  %233 = xor i32 %229, 32, !dbg !20
  %234 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %233, !dbg !20
  %235 = load <2 x float>, ptr addrspace(3) %234, align 8, !dbg !20
  %236 = xor i32 %229, 16, !dbg !20
  %237 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %236, !dbg !20
  %238 = load <2 x float>, ptr addrspace(3) %237, align 8, !dbg !20
  %239 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %229, !dbg !20
  %240 = load <2 x float>, ptr addrspace(3) %239, align 8, !dbg !20
  %241 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %240), !dbg !23
  %242 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %238), !dbg !23
  %243 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %235), !dbg !23
  %244 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %232), !dbg !23
  %245 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %225), !dbg !23
  %246 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %224), !dbg !23
  %247 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %222), !dbg !23
  %248 = tail call <2 x float> @llvm.canonicalize.v2f32(<2 x float> %220), !dbg !23
  %249 = shufflevector <2 x float> %204, <2 x float> %205, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %250 = shufflevector <2 x float> %206, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %251 = shufflevector <16 x float> %249, <16 x float> %250, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %252 = shufflevector <2 x float> %207, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %253 = shufflevector <16 x float> %251, <16 x float> %252, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %254 = shufflevector <2 x float> %208, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %255 = shufflevector <16 x float> %253, <16 x float> %254, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %256 = shufflevector <2 x float> %209, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %257 = shufflevector <16 x float> %255, <16 x float> %256, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %258 = shufflevector <2 x float> %210, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %259 = shufflevector <16 x float> %257, <16 x float> %258, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !23
  %260 = shufflevector <2 x float> %211, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !23
  %261 = shufflevector <16 x float> %259, <16 x float> %260, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !23
  %262 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %245, <2 x float> %241, <16 x float> %261, i32 0, i32 0, i32 0), !dbg !23
  %263 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %246, <2 x float> %242, <16 x float> %262, i32 0, i32 0, i32 0), !dbg !23
  %264 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %247, <2 x float> %243, <16 x float> %263, i32 0, i32 0, i32 0), !dbg !23
  %265 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float> %248, <2 x float> %244, <16 x float> %264, i32 0, i32 0, i32 0), !dbg !23
  %266 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !19
  %267 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !19
  %268 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 4, i32 5>, !dbg !19
  %269 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 6, i32 7>, !dbg !19
  %270 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 8, i32 9>, !dbg !19
  %271 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 10, i32 11>, !dbg !19
  %272 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 12, i32 13>, !dbg !19
  %273 = shufflevector <16 x float> %265, <16 x float> poison, <2 x i32> <i32 14, i32 15>, !dbg !19
  br label %._crit_edge._crit_edge, !dbg !23

._crit_edge._crit_edge:                           ; preds = %._crit_edge, %214
  %274 = phi <2 x float> [ %266, %214 ], [ %204, %._crit_edge ], !dbg !19
  %275 = phi <2 x float> [ %267, %214 ], [ %205, %._crit_edge ], !dbg !19
  %276 = phi <2 x float> [ %268, %214 ], [ %206, %._crit_edge ], !dbg !19
  %277 = phi <2 x float> [ %269, %214 ], [ %207, %._crit_edge ], !dbg !19
  %278 = phi <2 x float> [ %270, %214 ], [ %208, %._crit_edge ], !dbg !19
  %279 = phi <2 x float> [ %271, %214 ], [ %209, %._crit_edge ], !dbg !19
  %280 = phi <2 x float> [ %272, %214 ], [ %210, %._crit_edge ], !dbg !19
  %281 = phi <2 x float> [ %273, %214 ], [ %211, %._crit_edge ], !dbg !19
  %282 = lshr exact i32 %19, 3, !dbg !14
  %283 = or disjoint i32 %282, 24, !dbg !14
  %284 = or disjoint i32 %282, 16, !dbg !14
  %285 = or disjoint i32 %282, 8, !dbg !14
  %286 = or disjoint i32 %282, %22, !dbg !26
  %287 = or disjoint i32 %285, %22, !dbg !26
  %288 = or disjoint i32 %284, %22, !dbg !26
  %289 = or disjoint i32 %283, %22, !dbg !26
  %290 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !27
  %291 = shl i32 %286, 2, !dbg !27
  %292 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %290, i32 %291, i32 0, i32 0), !dbg !27
  %293 = shl i32 %287, 2, !dbg !27
  %294 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %290, i32 %293, i32 0, i32 0), !dbg !27
  %295 = shl i32 %288, 2, !dbg !27
  %296 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %290, i32 %295, i32 0, i32 0), !dbg !27
  %297 = shl i32 %289, 2, !dbg !27
  %298 = tail call <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) %290, i32 %297, i32 0, i32 0), !dbg !27
  %299 = mul i32 %4, %14, !dbg !28
  %300 = mul i32 %4, %20, !dbg !28
  %301 = add i32 %299, %22, !dbg !28
  %302 = add i32 %300, %301, !dbg !28
  %303 = add i32 %302, %282, !dbg !28
  %304 = add i32 %302, %285, !dbg !28
  %305 = add i32 %302, %284, !dbg !28
  %306 = add i32 %302, %283, !dbg !28
  %307 = shufflevector <4 x float> %292, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !29
  %308 = fadd <2 x float> %274, %307, !dbg !29
  %309 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %308, <2 x float> zeroinitializer), !dbg !30
  %310 = shufflevector <4 x float> %292, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !29
  %311 = fadd <2 x float> %275, %310, !dbg !29
  %312 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %311, <2 x float> zeroinitializer), !dbg !30
  %313 = shufflevector <4 x float> %294, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !29
  %314 = fadd <2 x float> %276, %313, !dbg !29
  %315 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %314, <2 x float> zeroinitializer), !dbg !30
  %316 = shufflevector <4 x float> %294, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !29
  %317 = fadd <2 x float> %277, %316, !dbg !29
  %318 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %317, <2 x float> zeroinitializer), !dbg !30
  %319 = shufflevector <4 x float> %296, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !29
  %320 = fadd <2 x float> %278, %319, !dbg !29
  %321 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %320, <2 x float> zeroinitializer), !dbg !30
  %322 = shufflevector <4 x float> %296, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !29
  %323 = fadd <2 x float> %279, %322, !dbg !29
  %324 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %323, <2 x float> zeroinitializer), !dbg !30
  %325 = shufflevector <4 x float> %298, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !29
  %326 = fadd <2 x float> %280, %325, !dbg !29
  %327 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %326, <2 x float> zeroinitializer), !dbg !30
  %328 = shufflevector <4 x float> %298, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !29
  %329 = fadd <2 x float> %281, %328, !dbg !29
  %330 = tail call <2 x float> @llvm.maxnum.v2f32(<2 x float> %329, <2 x float> zeroinitializer), !dbg !30
  %331 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %3, i16 0, i64 2147483646, i32 159744), !dbg !12
  %332 = icmp eq i32 %12, 0, !dbg !12
  %333 = shufflevector <2 x float> %309, <2 x float> %312, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !12
  %334 = shl i32 %303, 2, !dbg !12
  %335 = select i1 %332, i32 %334, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %333, ptr addrspace(8) %331, i32 %335, i32 0, i32 0), !dbg !12
  %336 = shufflevector <2 x float> %315, <2 x float> %318, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !12
  %337 = shl i32 %304, 2, !dbg !12
  %338 = select i1 %332, i32 %337, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %336, ptr addrspace(8) %331, i32 %338, i32 0, i32 0), !dbg !12
  %339 = shufflevector <2 x float> %321, <2 x float> %324, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !12
  %340 = shl i32 %305, 2, !dbg !12
  %341 = select i1 %332, i32 %340, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %339, ptr addrspace(8) %331, i32 %341, i32 0, i32 0), !dbg !12
  %342 = shufflevector <2 x float> %327, <2 x float> %330, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !12
  %343 = shl i32 %306, 2, !dbg !12
  %344 = select i1 %332, i32 %343, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float> %342, ptr addrspace(8) %331, i32 %344, i32 0, i32 0), !dbg !12
  ret void, !dbg !31
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x float> @llvm.amdgcn.raw.ptr.buffer.load.v2f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x4.xf32(<2 x float>, <2 x float>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <4 x float> @llvm.amdgcn.raw.ptr.buffer.load.v4f32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v4f32(<4 x float>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.amdgcn.s.setprio(i16 immarg) #8

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.sched.barrier(i32 immarg) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>) #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x float> @llvm.canonicalize.v2f32(<2 x float>) #9

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #6 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #8 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #9 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "linear.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "linear_relu_kernel", linkageName: "linear_relu_kernel", scope: !1, file: !1, line: 6, type: !5, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !7, !7, !9, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 18, column: 5, scope: !4)
!13 = !DILocation(line: 9, column: 9, scope: !4)
!14 = !DILocation(line: 9, column: 33, scope: !4)
!15 = !DILocation(line: 10, column: 9, scope: !4)
!16 = !DILocation(line: 13, column: 18, scope: !4)
!17 = !DILocation(line: 14, column: 21, scope: !4)
!18 = !DILocation(line: 15, column: 21, scope: !4)
!19 = !DILocation(line: 12, column: 5, scope: !4)
!20 = !DILocation(line: 14, column: 13, scope: !4)
!21 = !DILocation(line: 15, column: 13, scope: !4)
!22 = !{!"amdgpu-synchronize-as", !"local"}
!23 = !DILocation(line: 16, column: 16, scope: !4)
!24 = distinct !{!24, !25}
!25 = !{!"llvm.loop.peeled.count", i32 1}
!26 = !DILocation(line: 17, column: 20, scope: !4)
!27 = !DILocation(line: 17, column: 12, scope: !4)
!28 = !DILocation(line: 18, column: 14, scope: !4)
!29 = !DILocation(line: 17, column: 5, scope: !4)
!30 = !DILocation(line: 18, column: 55, scope: !4)
!31 = !DILocation(line: 6, column: 1, scope: !4)
