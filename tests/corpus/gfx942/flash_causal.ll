; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external addrspace(3) global [0 x i8], align 16

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @flash_causal_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree writeonly captures(none) %3, i32 inreg %4, ptr addrspace(1) inreg nofree readnone captures(none) %5, ptr addrspace(1) inreg nofree readnone captures(none) %6) local_unnamed_addr #0 !dbg !4 {
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !12
  %9 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %8), !dbg !12
  %10 = lshr i32 %9, 6, !dbg !12
  %11 = and i32 %10, 1, !dbg !12
  %12 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !13
  %13 = mul i32 %4, %12, !dbg !13
  %14 = shl i32 %13, 5, !dbg !13
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !14
  %16 = and i32 %8, 63, !dbg !15
  %17 = shl nuw nsw i32 %11, 6, !dbg !15
  %18 = or disjoint i32 %17, %16, !dbg !15
  %19 = and i32 %8, 31, !dbg !15
  %20 = and i32 %8, 15, !dbg !15
  %21 = shl i32 %15, 5, !dbg !14
  %22 = and i32 %8, 32, !dbg !16
  %23 = shl nuw nsw i32 %8, 3, !dbg !16
  %24 = and i32 %23, 24, !dbg !16
  %25 = shl nuw nsw i32 %8, 2, !dbg !16
  %26 = and i32 %25, 28, !dbg !16
  %27 = shl i32 %15, 10, !dbg !17
  %28 = shl nuw nsw i32 %18, 3, !dbg !17
  %29 = and i32 %28, 992, !dbg !17
  %30 = add i32 %14, %27, !dbg !17
  %31 = or disjoint i32 %24, %30, !dbg !17
  %32 = add i32 %31, %29, !dbg !17
  %33 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !18
  %34 = shl i32 %32, 1, !dbg !18
  %35 = tail call <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) %33, i32 %34, i32 0, i32 0), !dbg !18
  %.extract = extractelement <4 x i32> %35, i64 0, !dbg !18
  %.extract3 = extractelement <4 x i32> %35, i64 1, !dbg !18
  %.extract4 = extractelement <4 x i32> %35, i64 2, !dbg !18
  %.extract5 = extractelement <4 x i32> %35, i64 3, !dbg !18
  %36 = and i32 %8, 2, !dbg !18
  %37 = icmp eq i32 %36, 0, !dbg !18
  %38 = select i1 %37, i32 %.extract, i32 %.extract4, !dbg !18
  %39 = select i1 %37, i32 %.extract4, i32 %.extract, !dbg !18
  %40 = select i1 %37, i32 %.extract3, i32 %.extract5, !dbg !18
  %41 = select i1 %37, i32 %.extract5, i32 %.extract3, !dbg !18
  %42 = and i32 %25, 60, !dbg !18
  %43 = and i32 %8, 16, !dbg !18
  %44 = lshr exact i32 %43, 3, !dbg !18
  %45 = lshr i32 %8, 5, !dbg !18
  %46 = and i32 %45, 1, !dbg !18
  %47 = or disjoint i32 %42, %44, !dbg !18
  %48 = or disjoint i32 %47, %46, !dbg !18
  %49 = shl nuw nsw i32 %48, 2, !dbg !18
  %50 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %49, i32 %38), !dbg !18
  %51 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %49, i32 %40), !dbg !18
  %52 = xor i32 %49, 8, !dbg !18
  %53 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %52, i32 %39), !dbg !18
  %54 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %52, i32 %41), !dbg !18
  %55 = icmp eq i32 %43, 0, !dbg !18
  %56 = select i1 %55, i32 %50, i32 %53, !dbg !18
  %57 = select i1 %55, i32 %53, i32 %50, !dbg !18
  %58 = select i1 %55, i32 %51, i32 %54, !dbg !18
  %59 = select i1 %55, i32 %54, i32 %51, !dbg !18
  %60 = bitcast i32 %56 to <2 x half>, !dbg !18
  %61 = bitcast i32 %58 to <2 x half>, !dbg !18
  %62 = bitcast i32 %57 to <2 x half>, !dbg !18
  %63 = bitcast i32 %59 to <2 x half>, !dbg !18
  %64 = icmp sgt i32 %21, 0, !dbg !19
  %65 = shl nuw nsw i32 %18, 2, !dbg !22
  %66 = and i32 %65, 480, !dbg !22
  %67 = or disjoint i32 %66, %26, !dbg !22
  %68 = add i32 %67, %14, !dbg !22
  %69 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744), !dbg !23
  %70 = shl i32 %68, 1, !dbg !23
  %71 = select i1 %64, i32 %70, i32 -2147483648, !dbg !23
  %72 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %69, i32 %71, i32 0, i32 0), !dbg !23
  %73 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744), !dbg !24
  %74 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %73, i32 %71, i32 0, i32 0), !dbg !24
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %28, !dbg !23
  store <2 x i32> %72, ptr addrspace(3) %75, align 8, !dbg !23
  %76 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %28, !dbg !24
  store <2 x i32> %74, ptr addrspace(3) %76, align 8, !dbg !24
  %77 = add i32 %21, -16, !dbg !19
  %78 = icmp sgt i32 %77, 0, !dbg !19
  br i1 %78, label %.lr.ph, label %.._crit_edge_crit_edge, !dbg !19

.._crit_edge_crit_edge:                           ; preds = %7
  %.pre = shl nuw nsw i32 %20, 6, !dbg !25
  %.pre128 = and i32 %8, 48, !dbg !25
  %.pre130 = lshr exact i32 %.pre128, 1, !dbg !25
  br label %._crit_edge, !dbg !19

.lr.ph:                                           ; preds = %7
  %invariant.gep = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %17, !dbg !19
  %79 = shl nuw nsw i32 %67, 1
  %80 = shl nuw nsw i32 %20, 6
  %81 = and i32 %8, 48
  %82 = lshr exact i32 %81, 1
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %80
  %84 = getelementptr inbounds nuw i8, ptr addrspace(3) %83, i32 %82
  %85 = getelementptr inbounds nuw i8, ptr addrspace(3) %84, i32 32
  %86 = shufflevector <2 x half> %60, <2 x half> %61, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %87 = shufflevector <2 x half> %62, <2 x half> %63, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %88 = shl nuw nsw i32 %16, 2
  %89 = xor i32 %88, 128
  %90 = xor i32 %88, 64
  %91 = shl nuw nsw i32 %19, 1
  %92 = shl nuw nsw i32 %22, 3
  %93 = or disjoint i32 %92, %91
  %94 = or disjoint i32 %93, 64
  %95 = or disjoint i32 %93, 128
  %96 = or disjoint i32 %93, 192
  %97 = or disjoint i32 %93, 512
  %98 = or disjoint i32 %93, 576
  %99 = or disjoint i32 %93, 640
  %100 = or disjoint i32 %93, 704
  %101 = shl nuw nsw i32 %20, 2
  %gep = getelementptr inbounds nuw i8, ptr addrspace(3) %invariant.gep, i32 %101
  %102 = shl nuw nsw i32 %19, 2
  %103 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %102
  %104 = shl nuw nsw i32 %81, 4
  %105 = shl nuw nsw i32 %20, 1
  %106 = shl nuw nsw i32 %11, 5
  %107 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %106
  %108 = getelementptr inbounds nuw i8, ptr addrspace(3) %107, i32 %104
  %109 = getelementptr inbounds nuw i8, ptr addrspace(3) %108, i32 %105
  %110 = getelementptr inbounds nuw i8, ptr addrspace(3) %109, i32 64
  %111 = getelementptr inbounds nuw i8, ptr addrspace(3) %109, i32 128
  %112 = getelementptr inbounds nuw i8, ptr addrspace(3) %109, i32 192
  %113 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %93
  %114 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %94
  %115 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %95
  %116 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %96
  %117 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %97
  %118 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %98
  %119 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %99
  %120 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %100
  %121 = shl i32 %13, 6, !dbg !23
  %122 = add i32 %121, 1024, !dbg !23
  %123 = add i32 %122, %79, !dbg !23
  %124 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %69, i32 %123, i32 0, i32 0), !dbg !23
  fence syncscope("workgroup") release, !dbg !25, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25, !mmra !26
  %125 = load <4 x half>, ptr addrspace(3) %84, align 8, !dbg !25
  %126 = load <4 x half>, ptr addrspace(3) %85, align 8, !dbg !25
  %127 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %125, <4 x half> %86, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !25
  %128 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %126, <4 x half> %87, <4 x float> %127, i32 0, i32 0, i32 0), !dbg !25
  %129 = extractelement <4 x float> %128, i64 0, !dbg !25
  %130 = extractelement <4 x float> %128, i64 1, !dbg !25
  %131 = extractelement <4 x float> %128, i64 2, !dbg !25
  %132 = extractelement <4 x float> %128, i64 3, !dbg !25
  %133 = tail call float @llvm.maxnum.f32(float %129, float %130), !dbg !27
  %134 = tail call float @llvm.maxnum.f32(float %133, float %131), !dbg !27
  %135 = tail call float @llvm.maxnum.f32(float %134, float %132), !dbg !27
  %136 = bitcast float %135 to i32, !dbg !30
  %137 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %89, i32 %136), !dbg !30
  %138 = bitcast i32 %137 to float, !dbg !30
  %139 = tail call float @llvm.maxnum.f32(float %135, float %138), !dbg !27
  %140 = bitcast float %139 to i32, !dbg !30
  %141 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %90, i32 %140), !dbg !30
  %142 = bitcast i32 %141 to float, !dbg !30
  %143 = tail call float @llvm.maxnum.f32(float %139, float %142), !dbg !27
  %144 = fmul float %143, f0x3E8293EE, !dbg !31
  %145 = tail call float @llvm.maxnum.f32(float %144, float -inf), !dbg !32
  %146 = shufflevector <4 x float> %128, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !33
  %147 = fmul <2 x float> %146, splat (float f0x3E8293EE), !dbg !33
  %148 = insertelement <2 x float> poison, float %145, i64 0, !dbg !33
  %149 = shufflevector <2 x float> %148, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !33
  %150 = fsub <2 x float> %147, %149, !dbg !33
  %151 = shufflevector <4 x float> %128, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !33
  %152 = fmul <2 x float> %151, splat (float f0x3E8293EE), !dbg !33
  %153 = fsub <2 x float> %152, %149, !dbg !33
  %154 = extractelement <2 x float> %150, i64 0, !dbg !34
  %155 = tail call float @llvm.amdgcn.exp2.f32(float %154), !dbg !34
  %156 = extractelement <2 x float> %150, i64 1, !dbg !34
  %157 = tail call float @llvm.amdgcn.exp2.f32(float %156), !dbg !34
  %158 = extractelement <2 x float> %153, i64 0, !dbg !34
  %159 = tail call float @llvm.amdgcn.exp2.f32(float %158), !dbg !34
  %160 = extractelement <2 x float> %153, i64 1, !dbg !34
  %161 = tail call float @llvm.amdgcn.exp2.f32(float %160), !dbg !34
  %162 = fsub float -inf, %145, !dbg !35
  %163 = tail call float @llvm.amdgcn.exp2.f32(float %162), !dbg !36
  %164 = insertelement <2 x float> poison, float %155, i64 0, !dbg !37
  %165 = insertelement <2 x float> %164, float %157, i64 1, !dbg !37
  %166 = insertelement <2 x float> poison, float %159, i64 0, !dbg !37
  %167 = insertelement <2 x float> %166, float %161, i64 1, !dbg !37
  %168 = fadd <2 x float> %165, %167, !dbg !37
  %169 = extractelement <2 x float> %168, i64 0, !dbg !37
  %170 = extractelement <2 x float> %168, i64 1, !dbg !37
  %171 = fadd float %169, %170, !dbg !39
  %172 = bitcast float %171 to i32, !dbg !37
  %173 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %89, i32 %172), !dbg !37
  %174 = bitcast i32 %173 to float, !dbg !37
  %175 = fadd float %171, %174, !dbg !39
  %176 = bitcast float %175 to i32, !dbg !37
  %177 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %90, i32 %176), !dbg !37
  %178 = bitcast i32 %177 to float, !dbg !37
  %179 = fadd float %175, %178, !dbg !39
  %180 = fadd float %163, %179, !dbg !40
  %181 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %73, i32 %123, i32 0, i32 0), !dbg !24
  %182 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %93, !dbg !24
  %183 = load <1 x half>, ptr addrspace(3) %182, align 2, !dbg !24
  %184 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %94, !dbg !24
  %185 = load <1 x half>, ptr addrspace(3) %184, align 2, !dbg !24
  %186 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %95, !dbg !24
  %187 = load <1 x half>, ptr addrspace(3) %186, align 2, !dbg !24
  %188 = shufflevector <1 x half> %187, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %189 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %96, !dbg !24
  %190 = load <1 x half>, ptr addrspace(3) %189, align 2, !dbg !24
  %191 = shufflevector <1 x half> %190, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %192 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %97, !dbg !24
  %193 = load <1 x half>, ptr addrspace(3) %192, align 2, !dbg !24
  %194 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %98, !dbg !24
  %195 = load <1 x half>, ptr addrspace(3) %194, align 2, !dbg !24
  %196 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %99, !dbg !24
  %197 = load <1 x half>, ptr addrspace(3) %196, align 2, !dbg !24
  %198 = shufflevector <1 x half> %197, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %199 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %100, !dbg !24
  %200 = load <1 x half>, ptr addrspace(3) %199, align 2, !dbg !24
  %201 = shufflevector <1 x half> %200, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %202 = fptrunc float %155 to half, !dbg !41
  %203 = fptrunc float %157 to half, !dbg !41
  %204 = fptrunc float %159 to half, !dbg !41
  %205 = fptrunc float %161 to half, !dbg !41
  %206 = insertelement <1 x float> poison, float %163, i64 0, !dbg !42
  store <1 x float> %206, ptr addrspace(3) %gep, align 4, !dbg !42
  fence syncscope("workgroup") release, !dbg !42, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !42
  fence syncscope("workgroup") acquire, !dbg !42, !mmra !26
  %207 = load <1 x float>, ptr addrspace(3) %103, align 4, !dbg !42
  %208 = extractelement <1 x float> %207, i64 0, !dbg !42
  %209 = fmul float %208, 0.000000e+00, !dbg !42
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %210 = insertelement <1 x half> poison, half %202, i64 0, !dbg !41
  store <1 x half> %210, ptr addrspace(3) %109, align 2, !dbg !41
  %211 = insertelement <1 x half> poison, half %203, i64 0, !dbg !41
  store <1 x half> %211, ptr addrspace(3) %110, align 2, !dbg !41
  %212 = insertelement <1 x half> poison, half %204, i64 0, !dbg !41
  store <1 x half> %212, ptr addrspace(3) %111, align 2, !dbg !41
  %213 = insertelement <1 x half> poison, half %205, i64 0, !dbg !41
  store <1 x half> %213, ptr addrspace(3) %112, align 2, !dbg !41
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %214 = load <1 x half>, ptr addrspace(3) %113, align 2, !dbg !41
  %215 = load <1 x half>, ptr addrspace(3) %114, align 2, !dbg !41
  %216 = load <1 x half>, ptr addrspace(3) %115, align 2, !dbg !41
  %217 = shufflevector <1 x half> %216, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %218 = load <1 x half>, ptr addrspace(3) %116, align 2, !dbg !41
  %219 = shufflevector <1 x half> %218, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %220 = load <1 x half>, ptr addrspace(3) %117, align 2, !dbg !41
  %221 = load <1 x half>, ptr addrspace(3) %118, align 2, !dbg !41
  %222 = load <1 x half>, ptr addrspace(3) %119, align 2, !dbg !41
  %223 = shufflevector <1 x half> %222, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %224 = load <1 x half>, ptr addrspace(3) %120, align 2, !dbg !41
  %225 = shufflevector <1 x half> %224, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %226 = shufflevector <1 x half> %214, <1 x half> %215, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %227 = shufflevector <4 x half> %226, <4 x half> %217, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %228 = shufflevector <4 x half> %227, <4 x half> %219, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %229 = shufflevector <1 x half> %220, <1 x half> %221, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %230 = shufflevector <4 x half> %229, <4 x half> %223, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %231 = shufflevector <4 x half> %230, <4 x half> %225, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %232 = shufflevector <1 x half> %183, <1 x half> %185, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %233 = shufflevector <4 x half> %232, <4 x half> %188, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %234 = shufflevector <4 x half> %233, <4 x half> %191, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %235 = shufflevector <1 x half> %193, <1 x half> %195, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %236 = shufflevector <4 x half> %235, <4 x half> %198, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %237 = shufflevector <4 x half> %236, <4 x half> %201, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %238 = insertelement <16 x float> poison, float %209, i64 0, !dbg !43
  %239 = shufflevector <16 x float> %238, <16 x float> poison, <16 x i32> zeroinitializer, !dbg !43
  %240 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %234, <4 x half> %228, <16 x float> %239, i32 0, i32 0, i32 0), !dbg !43
  %241 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %237, <4 x half> %231, <16 x float> %240, i32 0, i32 0, i32 0), !dbg !43
  store <2 x i32> %124, ptr addrspace(3) %75, align 8, !dbg !23
  store <2 x i32> %181, ptr addrspace(3) %76, align 8, !dbg !24
  %.not134 = icmp eq i32 %77, 16, !dbg !19
  %242 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !44
  %243 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !44
  %244 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 4, i32 5>, !dbg !44
  %245 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 6, i32 7>, !dbg !44
  %246 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 8, i32 9>, !dbg !44
  %247 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 10, i32 11>, !dbg !44
  %248 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 12, i32 13>, !dbg !44
  %249 = shufflevector <16 x float> %241, <16 x float> poison, <2 x i32> <i32 14, i32 15>, !dbg !44
  br i1 %.not134, label %._crit_edge, label %.peel.next, !dbg !19

.peel.next:                                       ; preds = %.lr.ph
  %250 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %93
  %251 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %94
  %252 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %95
  %253 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %96
  %254 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %97
  %255 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %98
  %256 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %99
  %257 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %100
  br label %258, !dbg !19

258:                                              ; preds = %.peel.next, %258
  %259 = phi float [ %145, %.peel.next ], [ %295, %258 ]
  %260 = phi float [ %180, %.peel.next ], [ %331, %258 ]
  %261 = phi i32 [ 16, %.peel.next ], [ %270, %258 ]
  %262 = phi <2 x float> [ %242, %.peel.next ], [ %404, %258 ]
  %263 = phi <2 x float> [ %243, %.peel.next ], [ %405, %258 ]
  %264 = phi <2 x float> [ %244, %.peel.next ], [ %406, %258 ]
  %265 = phi <2 x float> [ %245, %.peel.next ], [ %407, %258 ]
  %266 = phi <2 x float> [ %246, %.peel.next ], [ %408, %258 ]
  %267 = phi <2 x float> [ %247, %.peel.next ], [ %409, %258 ]
  %268 = phi <2 x float> [ %248, %.peel.next ], [ %410, %258 ]
  %269 = phi <2 x float> [ %249, %.peel.next ], [ %411, %258 ]
  %270 = add nuw nsw i32 %261, 16, !dbg !19
  %271 = add i32 %270, %13, !dbg !22
  %272 = shl i32 %271, 6, !dbg !23
  %273 = add i32 %272, %79, !dbg !23
  %274 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %69, i32 %273, i32 0, i32 0), !dbg !23
  fence syncscope("workgroup") release, !dbg !25, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25, !mmra !26
  %275 = load <4 x half>, ptr addrspace(3) %84, align 8, !dbg !25
  %276 = load <4 x half>, ptr addrspace(3) %85, align 8, !dbg !25
  %277 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %275, <4 x half> %86, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !25
  %278 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %276, <4 x half> %87, <4 x float> %277, i32 0, i32 0, i32 0), !dbg !25
  %279 = extractelement <4 x float> %278, i64 0, !dbg !25
  %280 = extractelement <4 x float> %278, i64 1, !dbg !25
  %281 = extractelement <4 x float> %278, i64 2, !dbg !25
  %282 = extractelement <4 x float> %278, i64 3, !dbg !25
  %283 = tail call float @llvm.maxnum.f32(float %279, float %280), !dbg !27
  %284 = tail call float @llvm.maxnum.f32(float %283, float %281), !dbg !27
  %285 = tail call float @llvm.maxnum.f32(float %284, float %282), !dbg !27
  %286 = bitcast float %285 to i32, !dbg !30
  %287 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %89, i32 %286), !dbg !30
  %288 = bitcast i32 %287 to float, !dbg !30
  %289 = tail call float @llvm.maxnum.f32(float %285, float %288), !dbg !27
  %290 = bitcast float %289 to i32, !dbg !30
  %291 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %90, i32 %290), !dbg !30
  %292 = bitcast i32 %291 to float, !dbg !30
  %293 = tail call float @llvm.maxnum.f32(float %289, float %292), !dbg !27
  %294 = fmul float %293, f0x3E8293EE, !dbg !31
  %295 = tail call float @llvm.maxnum.f32(float %259, float %294), !dbg !32
  %296 = shufflevector <4 x float> %278, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !33
  %297 = fmul <2 x float> %296, splat (float f0x3E8293EE), !dbg !33
  %298 = insertelement <2 x float> poison, float %295, i64 0, !dbg !33
  %299 = shufflevector <2 x float> %298, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !33
  %300 = fsub <2 x float> %297, %299, !dbg !33
  %301 = shufflevector <4 x float> %278, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !33
  %302 = fmul <2 x float> %301, splat (float f0x3E8293EE), !dbg !33
  %303 = fsub <2 x float> %302, %299, !dbg !33
  %304 = extractelement <2 x float> %300, i64 0, !dbg !34
  %305 = tail call float @llvm.amdgcn.exp2.f32(float %304), !dbg !34
  %306 = extractelement <2 x float> %300, i64 1, !dbg !34
  %307 = tail call float @llvm.amdgcn.exp2.f32(float %306), !dbg !34
  %308 = extractelement <2 x float> %303, i64 0, !dbg !34
  %309 = tail call float @llvm.amdgcn.exp2.f32(float %308), !dbg !34
  %310 = extractelement <2 x float> %303, i64 1, !dbg !34
  %311 = tail call float @llvm.amdgcn.exp2.f32(float %310), !dbg !34
  %312 = fsub float %259, %295, !dbg !35
  %313 = tail call float @llvm.amdgcn.exp2.f32(float %312), !dbg !36
  %314 = fmul float %260, %313, !dbg !40
  %315 = insertelement <2 x float> poison, float %305, i64 0, !dbg !37
  %316 = insertelement <2 x float> %315, float %307, i64 1, !dbg !37
  %317 = insertelement <2 x float> poison, float %309, i64 0, !dbg !37
  %318 = insertelement <2 x float> %317, float %311, i64 1, !dbg !37
  %319 = fadd <2 x float> %316, %318, !dbg !37
  %320 = extractelement <2 x float> %319, i64 0, !dbg !37
  %321 = extractelement <2 x float> %319, i64 1, !dbg !37
  %322 = fadd float %320, %321, !dbg !39
  %323 = bitcast float %322 to i32, !dbg !37
  %324 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %89, i32 %323), !dbg !37
  %325 = bitcast i32 %324 to float, !dbg !37
  %326 = fadd float %322, %325, !dbg !39
  %327 = bitcast float %326 to i32, !dbg !37
  %328 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %90, i32 %327), !dbg !37
  %329 = bitcast i32 %328 to float, !dbg !37
  %330 = fadd float %326, %329, !dbg !39
  %331 = fadd float %314, %330, !dbg !40
  %332 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %73, i32 %273, i32 0, i32 0), !dbg !24
  %333 = load <1 x half>, ptr addrspace(3) %250, align 2, !dbg !24
  %334 = load <1 x half>, ptr addrspace(3) %251, align 2, !dbg !24
  %335 = load <1 x half>, ptr addrspace(3) %252, align 2, !dbg !24
  %336 = shufflevector <1 x half> %335, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %337 = load <1 x half>, ptr addrspace(3) %253, align 2, !dbg !24
  %338 = shufflevector <1 x half> %337, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %339 = load <1 x half>, ptr addrspace(3) %254, align 2, !dbg !24
  %340 = load <1 x half>, ptr addrspace(3) %255, align 2, !dbg !24
  %341 = load <1 x half>, ptr addrspace(3) %256, align 2, !dbg !24
  %342 = shufflevector <1 x half> %341, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %343 = load <1 x half>, ptr addrspace(3) %257, align 2, !dbg !24
  %344 = shufflevector <1 x half> %343, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !24
  %345 = fptrunc float %305 to half, !dbg !41
  %346 = fptrunc float %307 to half, !dbg !41
  %347 = fptrunc float %309 to half, !dbg !41
  %348 = fptrunc float %311 to half, !dbg !41
  %349 = insertelement <1 x float> poison, float %313, i64 0, !dbg !42
  store <1 x float> %349, ptr addrspace(3) %gep, align 4, !dbg !42
  fence syncscope("workgroup") release, !dbg !42, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !42
  fence syncscope("workgroup") acquire, !dbg !42, !mmra !26
  %350 = load <1 x float>, ptr addrspace(3) %103, align 4, !dbg !42
  %351 = shufflevector <1 x float> %350, <1 x float> poison, <2 x i32> zeroinitializer, !dbg !42
  %352 = fmul <2 x float> %262, %351, !dbg !42
  %353 = fmul <2 x float> %263, %351, !dbg !42
  %354 = fmul <2 x float> %264, %351, !dbg !42
  %355 = fmul <2 x float> %265, %351, !dbg !42
  %356 = fmul <2 x float> %266, %351, !dbg !42
  %357 = fmul <2 x float> %267, %351, !dbg !42
  %358 = fmul <2 x float> %268, %351, !dbg !42
  %359 = fmul <2 x float> %269, %351, !dbg !42
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %360 = insertelement <1 x half> poison, half %345, i64 0, !dbg !41
  store <1 x half> %360, ptr addrspace(3) %109, align 2, !dbg !41
  %361 = insertelement <1 x half> poison, half %346, i64 0, !dbg !41
  store <1 x half> %361, ptr addrspace(3) %110, align 2, !dbg !41
  %362 = insertelement <1 x half> poison, half %347, i64 0, !dbg !41
  store <1 x half> %362, ptr addrspace(3) %111, align 2, !dbg !41
  %363 = insertelement <1 x half> poison, half %348, i64 0, !dbg !41
  store <1 x half> %363, ptr addrspace(3) %112, align 2, !dbg !41
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %364 = load <1 x half>, ptr addrspace(3) %113, align 2, !dbg !41
  %365 = load <1 x half>, ptr addrspace(3) %114, align 2, !dbg !41
  %366 = load <1 x half>, ptr addrspace(3) %115, align 2, !dbg !41
  %367 = shufflevector <1 x half> %366, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %368 = load <1 x half>, ptr addrspace(3) %116, align 2, !dbg !41
  %369 = shufflevector <1 x half> %368, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %370 = load <1 x half>, ptr addrspace(3) %117, align 2, !dbg !41
  %371 = load <1 x half>, ptr addrspace(3) %118, align 2, !dbg !41
  %372 = load <1 x half>, ptr addrspace(3) %119, align 2, !dbg !41
  %373 = shufflevector <1 x half> %372, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %374 = load <1 x half>, ptr addrspace(3) %120, align 2, !dbg !41
  %375 = shufflevector <1 x half> %374, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %376 = shufflevector <1 x half> %364, <1 x half> %365, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %377 = shufflevector <4 x half> %376, <4 x half> %367, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %378 = shufflevector <4 x half> %377, <4 x half> %369, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %379 = shufflevector <1 x half> %370, <1 x half> %371, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %380 = shufflevector <4 x half> %379, <4 x half> %373, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %381 = shufflevector <4 x half> %380, <4 x half> %375, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %382 = shufflevector <1 x half> %333, <1 x half> %334, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %383 = shufflevector <4 x half> %382, <4 x half> %336, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %384 = shufflevector <4 x half> %383, <4 x half> %338, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %385 = shufflevector <1 x half> %339, <1 x half> %340, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %386 = shufflevector <4 x half> %385, <4 x half> %342, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %387 = shufflevector <4 x half> %386, <4 x half> %344, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %388 = shufflevector <2 x float> %352, <2 x float> %353, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %389 = shufflevector <2 x float> %354, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %390 = shufflevector <16 x float> %388, <16 x float> %389, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %391 = shufflevector <2 x float> %355, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %392 = shufflevector <16 x float> %390, <16 x float> %391, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %393 = shufflevector <2 x float> %356, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %394 = shufflevector <16 x float> %392, <16 x float> %393, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %395 = shufflevector <2 x float> %357, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %396 = shufflevector <16 x float> %394, <16 x float> %395, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %397 = shufflevector <2 x float> %358, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %398 = shufflevector <16 x float> %396, <16 x float> %397, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !43
  %399 = shufflevector <2 x float> %359, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %400 = shufflevector <16 x float> %398, <16 x float> %399, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !43
  %401 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %384, <4 x half> %378, <16 x float> %400, i32 0, i32 0, i32 0), !dbg !43
  %402 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %387, <4 x half> %381, <16 x float> %401, i32 0, i32 0, i32 0), !dbg !43
  store <2 x i32> %274, ptr addrspace(3) %75, align 8, !dbg !23
  store <2 x i32> %332, ptr addrspace(3) %76, align 8, !dbg !24
  %403 = icmp slt i32 %270, %77, !dbg !19
  %404 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !44
  %405 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !44
  %406 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 4, i32 5>, !dbg !44
  %407 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 6, i32 7>, !dbg !44
  %408 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 8, i32 9>, !dbg !44
  %409 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 10, i32 11>, !dbg !44
  %410 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 12, i32 13>, !dbg !44
  %411 = shufflevector <16 x float> %402, <16 x float> poison, <2 x i32> <i32 14, i32 15>, !dbg !44
  br i1 %403, label %258, label %._crit_edge, !dbg !19, !llvm.loop !45

._crit_edge:                                      ; preds = %258, %.lr.ph, %.._crit_edge_crit_edge
  %.pre-phi131 = phi i32 [ %.pre130, %.._crit_edge_crit_edge ], [ %82, %.lr.ph ], [ %82, %258 ], !dbg !25
  %.pre-phi129 = phi i32 [ %.pre128, %.._crit_edge_crit_edge ], [ %81, %.lr.ph ], [ %81, %258 ], !dbg !25
  %.pre-phi = phi i32 [ %.pre, %.._crit_edge_crit_edge ], [ %80, %.lr.ph ], [ %80, %258 ], !dbg !25
  %.lcssa84 = phi float [ 1.000000e+00, %.._crit_edge_crit_edge ], [ %180, %.lr.ph ], [ %331, %258 ], !dbg !47
  %.lcssa83 = phi float [ -inf, %.._crit_edge_crit_edge ], [ %145, %.lr.ph ], [ %295, %258 ], !dbg !48
  %412 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %242, %.lr.ph ], [ %404, %258 ], !dbg !44
  %413 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %243, %.lr.ph ], [ %405, %258 ], !dbg !44
  %414 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %244, %.lr.ph ], [ %406, %258 ], !dbg !44
  %415 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %245, %.lr.ph ], [ %407, %258 ], !dbg !44
  %416 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %246, %.lr.ph ], [ %408, %258 ], !dbg !44
  %417 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %247, %.lr.ph ], [ %409, %258 ], !dbg !44
  %418 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %248, %.lr.ph ], [ %410, %258 ], !dbg !44
  %419 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %249, %.lr.ph ], [ %411, %258 ], !dbg !44
  fence syncscope("workgroup") release, !dbg !25, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !25
  fence syncscope("workgroup") acquire, !dbg !25, !mmra !26
  %420 = or disjoint i32 %.pre-phi, %.pre-phi131, !dbg !25
  %421 = or disjoint i32 %420, 32, !dbg !25
  br i1 %64, label %422, label %433, !dbg !25

422:                                              ; preds = %._crit_edge
  %423 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %421, !dbg !25
  %424 = load <4 x half>, ptr addrspace(3) %423, align 8, !dbg !25
  %425 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %420, !dbg !25
  %426 = load <4 x half>, ptr addrspace(3) %425, align 8, !dbg !25
  %427 = shufflevector <2 x half> %60, <2 x half> %61, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !25
  %428 = shufflevector <2 x half> %62, <2 x half> %63, <4 x i32> <i32 0, i32 1, i32 2, i32 3>, !dbg !25
  %429 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %426, <4 x half> %427, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !25
  %430 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %424, <4 x half> %428, <4 x float> %429, i32 0, i32 0, i32 0), !dbg !25
  %431 = shufflevector <4 x float> %430, <4 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !49
  %432 = shufflevector <4 x float> %430, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !49
  br label %433, !dbg !25

433:                                              ; preds = %422, %._crit_edge
  %434 = phi <2 x float> [ %431, %422 ], [ zeroinitializer, %._crit_edge ], !dbg !49
  %435 = phi <2 x float> [ %432, %422 ], [ zeroinitializer, %._crit_edge ], !dbg !49
  %436 = extractelement <2 x float> %434, i64 0, !dbg !27
  %437 = extractelement <2 x float> %434, i64 1, !dbg !27
  %438 = tail call float @llvm.maxnum.f32(float %436, float %437), !dbg !27
  %439 = extractelement <2 x float> %435, i64 0, !dbg !27
  %440 = tail call float @llvm.maxnum.f32(float %438, float %439), !dbg !27
  %441 = extractelement <2 x float> %435, i64 1, !dbg !27
  %442 = tail call float @llvm.maxnum.f32(float %440, float %441), !dbg !27
  %443 = bitcast float %442 to i32, !dbg !30
  %444 = shl nuw nsw i32 %16, 2, !dbg !30
  %445 = xor i32 %444, 128, !dbg !30
  %446 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %443), !dbg !30
  %447 = bitcast i32 %446 to float, !dbg !30
  %448 = tail call float @llvm.maxnum.f32(float %442, float %447), !dbg !27
  %449 = bitcast float %448 to i32, !dbg !30
  %450 = xor i32 %444, 64, !dbg !30
  %451 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %449), !dbg !30
  %452 = bitcast i32 %451 to float, !dbg !30
  %453 = tail call float @llvm.maxnum.f32(float %448, float %452), !dbg !27
  %454 = fmul float %453, f0x3E8293EE, !dbg !31
  %455 = tail call float @llvm.maxnum.f32(float %.lcssa83, float %454), !dbg !32
  %456 = fmul <2 x float> %434, splat (float f0x3E8293EE), !dbg !33
  %457 = fmul <2 x float> %435, splat (float f0x3E8293EE), !dbg !33
  %458 = insertelement <2 x float> poison, float %455, i64 0, !dbg !33
  %459 = shufflevector <2 x float> %458, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !33
  %460 = fsub <2 x float> %456, %459, !dbg !33
  %461 = fsub <2 x float> %457, %459, !dbg !33
  %462 = extractelement <2 x float> %460, i64 0, !dbg !34
  %463 = tail call float @llvm.amdgcn.exp2.f32(float %462), !dbg !34
  %464 = extractelement <2 x float> %460, i64 1, !dbg !34
  %465 = tail call float @llvm.amdgcn.exp2.f32(float %464), !dbg !34
  %466 = extractelement <2 x float> %461, i64 0, !dbg !34
  %467 = tail call float @llvm.amdgcn.exp2.f32(float %466), !dbg !34
  %468 = extractelement <2 x float> %461, i64 1, !dbg !34
  %469 = tail call float @llvm.amdgcn.exp2.f32(float %468), !dbg !34
  %470 = fsub float %.lcssa83, %455, !dbg !35
  %471 = tail call float @llvm.amdgcn.exp2.f32(float %470), !dbg !36
  %472 = insertelement <2 x float> poison, float %463, i64 0, !dbg !37
  %473 = insertelement <2 x float> %472, float %465, i64 1, !dbg !37
  %474 = insertelement <2 x float> poison, float %467, i64 0, !dbg !37
  %475 = insertelement <2 x float> %474, float %469, i64 1, !dbg !37
  %476 = fadd <2 x float> %473, %475, !dbg !37
  %477 = extractelement <2 x float> %476, i64 0, !dbg !37
  %478 = extractelement <2 x float> %476, i64 1, !dbg !37
  %479 = fadd float %477, %478, !dbg !39
  %480 = bitcast float %479 to i32, !dbg !37
  %481 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %480), !dbg !37
  %482 = bitcast i32 %481 to float, !dbg !37
  %483 = fadd float %479, %482, !dbg !39
  %484 = bitcast float %483 to i32, !dbg !37
  %485 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %484), !dbg !37
  %486 = shl nuw nsw i32 %19, 1, !dbg !24
  %487 = shl nuw nsw i32 %22, 3, !dbg !24
  %488 = or disjoint i32 %487, %486, !dbg !24
  %489 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %488, !dbg !24
  %490 = load <1 x half>, ptr addrspace(3) %489, align 2, !dbg !24
  %491 = or disjoint i32 %488, 64, !dbg !24
  %492 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %491, !dbg !24
  %493 = load <1 x half>, ptr addrspace(3) %492, align 2, !dbg !24
  %494 = or disjoint i32 %488, 128, !dbg !24
  %495 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %494, !dbg !24
  %496 = load <1 x half>, ptr addrspace(3) %495, align 2, !dbg !24
  %497 = or disjoint i32 %488, 192, !dbg !24
  %498 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %497, !dbg !24
  %499 = load <1 x half>, ptr addrspace(3) %498, align 2, !dbg !24
  %500 = or disjoint i32 %488, 512, !dbg !24
  %501 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %500, !dbg !24
  %502 = load <1 x half>, ptr addrspace(3) %501, align 2, !dbg !24
  %503 = or disjoint i32 %488, 576, !dbg !24
  %504 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %503, !dbg !24
  %505 = load <1 x half>, ptr addrspace(3) %504, align 2, !dbg !24
  %506 = or disjoint i32 %488, 640, !dbg !24
  %507 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %506, !dbg !24
  %508 = load <1 x half>, ptr addrspace(3) %507, align 2, !dbg !24
  %509 = or disjoint i32 %488, 704, !dbg !24
  %510 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %509, !dbg !24
  %511 = load <1 x half>, ptr addrspace(3) %510, align 2, !dbg !24
  %512 = fptrunc float %463 to half, !dbg !41
  %513 = fptrunc float %465 to half, !dbg !41
  %514 = fptrunc float %467 to half, !dbg !41
  %515 = fptrunc float %469 to half, !dbg !41
  %516 = shl nuw nsw i32 %20, 2, !dbg !42
  %517 = or disjoint i32 %17, %516, !dbg !42
  %518 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %517, !dbg !42
  %519 = insertelement <1 x float> poison, float %471, i64 0, !dbg !42
  store <1 x float> %519, ptr addrspace(3) %518, align 4, !dbg !42
  fence syncscope("workgroup") release, !dbg !42, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !42
  fence syncscope("workgroup") acquire, !dbg !42, !mmra !26
  %520 = shl nuw nsw i32 %19, 2, !dbg !42
  %521 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %520, !dbg !42
  %522 = load <1 x float>, ptr addrspace(3) %521, align 4, !dbg !42
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %523 = shl nuw nsw i32 %.pre-phi129, 4, !dbg !41
  %524 = shl nuw nsw i32 %20, 1, !dbg !41
  %525 = shl nuw nsw i32 %11, 5, !dbg !41
  %526 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %525, !dbg !41
  %527 = getelementptr inbounds nuw i8, ptr addrspace(3) %526, i32 %523, !dbg !41
  %528 = getelementptr inbounds nuw i8, ptr addrspace(3) %527, i32 %524, !dbg !41
  %529 = insertelement <1 x half> poison, half %512, i64 0, !dbg !41
  store <1 x half> %529, ptr addrspace(3) %528, align 2, !dbg !41
  %530 = getelementptr inbounds nuw i8, ptr addrspace(3) %528, i32 64, !dbg !41
  %531 = insertelement <1 x half> poison, half %513, i64 0, !dbg !41
  store <1 x half> %531, ptr addrspace(3) %530, align 2, !dbg !41
  %532 = getelementptr inbounds nuw i8, ptr addrspace(3) %528, i32 128, !dbg !41
  %533 = insertelement <1 x half> poison, half %514, i64 0, !dbg !41
  store <1 x half> %533, ptr addrspace(3) %532, align 2, !dbg !41
  %534 = getelementptr inbounds nuw i8, ptr addrspace(3) %528, i32 192, !dbg !41
  %535 = insertelement <1 x half> poison, half %515, i64 0, !dbg !41
  store <1 x half> %535, ptr addrspace(3) %534, align 2, !dbg !41
  fence syncscope("workgroup") release, !dbg !41, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !26
  %536 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %488, !dbg !41
  %537 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %491, !dbg !41
  %538 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %494, !dbg !41
  %539 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %497, !dbg !41
  %540 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %500, !dbg !41
  %541 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %503, !dbg !41
  %542 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %506, !dbg !41
  %543 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 2048), i32 %509, !dbg !41
  br i1 %64, label %544, label %615, !dbg !43

544:                                              ; preds = %433
  %545 = fmul float %.lcssa84, %471, !dbg !40
  %546 = bitcast i32 %485 to float, !dbg !37
  %547 = fadd float %483, %546, !dbg !39
  %548 = fadd float %545, %547, !dbg !40
  %549 = shufflevector <1 x float> %522, <1 x float> poison, <2 x i32> zeroinitializer, !dbg !42
  %550 = fmul <2 x float> %419, %549, !dbg !42
  %551 = fmul <2 x float> %418, %549, !dbg !42
  %552 = fmul <2 x float> %417, %549, !dbg !42
  %553 = fmul <2 x float> %416, %549, !dbg !42
  %554 = fmul <2 x float> %415, %549, !dbg !42
  %555 = fmul <2 x float> %414, %549, !dbg !42
  %556 = fmul <2 x float> %413, %549, !dbg !42
  %557 = fmul <2 x float> %412, %549, !dbg !42
  %558 = load <1 x half>, ptr addrspace(3) %543, align 2, !dbg !41
  %559 = shufflevector <1 x half> %558, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %560 = load <1 x half>, ptr addrspace(3) %542, align 2, !dbg !41
  %561 = shufflevector <1 x half> %560, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %562 = load <1 x half>, ptr addrspace(3) %541, align 2, !dbg !41
  %563 = load <1 x half>, ptr addrspace(3) %540, align 2, !dbg !41
  %564 = load <1 x half>, ptr addrspace(3) %539, align 2, !dbg !41
  %565 = shufflevector <1 x half> %564, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %566 = load <1 x half>, ptr addrspace(3) %538, align 2, !dbg !41
  %567 = shufflevector <1 x half> %566, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !41
  %568 = load <1 x half>, ptr addrspace(3) %537, align 2, !dbg !41
  %569 = load <1 x half>, ptr addrspace(3) %536, align 2, !dbg !41
  %570 = extractelement <1 x half> %511, i64 0, !dbg !24
  %571 = extractelement <1 x half> %508, i64 0, !dbg !24
  %572 = extractelement <1 x half> %505, i64 0, !dbg !24
  %573 = extractelement <1 x half> %502, i64 0, !dbg !24
  %574 = extractelement <1 x half> %499, i64 0, !dbg !24
  %575 = extractelement <1 x half> %496, i64 0, !dbg !24
  %576 = extractelement <1 x half> %493, i64 0, !dbg !24
  %577 = extractelement <1 x half> %490, i64 0, !dbg !24
  %578 = shufflevector <1 x half> %569, <1 x half> %568, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %579 = shufflevector <4 x half> %578, <4 x half> %567, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %580 = shufflevector <4 x half> %579, <4 x half> %565, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %581 = shufflevector <1 x half> %563, <1 x half> %562, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !43
  %582 = shufflevector <4 x half> %581, <4 x half> %561, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !43
  %583 = shufflevector <4 x half> %582, <4 x half> %559, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !43
  %584 = insertelement <4 x half> poison, half %577, i64 0, !dbg !43
  %585 = insertelement <4 x half> %584, half %576, i64 1, !dbg !43
  %586 = insertelement <4 x half> %585, half %575, i64 2, !dbg !43
  %587 = insertelement <4 x half> %586, half %574, i64 3, !dbg !43
  %588 = insertelement <4 x half> poison, half %573, i64 0, !dbg !43
  %589 = insertelement <4 x half> %588, half %572, i64 1, !dbg !43
  %590 = insertelement <4 x half> %589, half %571, i64 2, !dbg !43
  %591 = insertelement <4 x half> %590, half %570, i64 3, !dbg !43
  %592 = shufflevector <2 x float> %557, <2 x float> %556, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %593 = shufflevector <2 x float> %555, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %594 = shufflevector <16 x float> %592, <16 x float> %593, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %595 = shufflevector <2 x float> %554, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %596 = shufflevector <16 x float> %594, <16 x float> %595, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %597 = shufflevector <2 x float> %553, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %598 = shufflevector <16 x float> %596, <16 x float> %597, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %599 = shufflevector <2 x float> %552, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %600 = shufflevector <16 x float> %598, <16 x float> %599, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %601 = shufflevector <2 x float> %551, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %602 = shufflevector <16 x float> %600, <16 x float> %601, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !43
  %603 = shufflevector <2 x float> %550, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !43
  %604 = shufflevector <16 x float> %602, <16 x float> %603, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !43
  %605 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %587, <4 x half> %580, <16 x float> %604, i32 0, i32 0, i32 0), !dbg !43
  %606 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %591, <4 x half> %583, <16 x float> %605, i32 0, i32 0, i32 0), !dbg !43
  %607 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 0, i32 1>
  %608 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 2, i32 3>
  %609 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 4, i32 5>
  %610 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 6, i32 7>
  %611 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 8, i32 9>
  %612 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 10, i32 11>
  %613 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 12, i32 13>
  %614 = shufflevector <16 x float> %606, <16 x float> poison, <2 x i32> <i32 14, i32 15>
  br label %615, !dbg !43

615:                                              ; preds = %544, %433
  %616 = phi float [ %455, %544 ], [ %.lcssa83, %433 ]
  %617 = phi float [ %548, %544 ], [ %.lcssa84, %433 ]
  %618 = phi <2 x float> [ %607, %544 ], [ %412, %433 ]
  %619 = phi <2 x float> [ %608, %544 ], [ %413, %433 ]
  %620 = phi <2 x float> [ %609, %544 ], [ %414, %433 ]
  %621 = phi <2 x float> [ %610, %544 ], [ %415, %433 ]
  %622 = phi <2 x float> [ %611, %544 ], [ %416, %433 ]
  %623 = phi <2 x float> [ %612, %544 ], [ %417, %433 ]
  %624 = phi <2 x float> [ %613, %544 ], [ %418, %433 ]
  %625 = phi <2 x float> [ %614, %544 ], [ %419, %433 ]
  %626 = shl nuw nsw i32 %11, 4, !dbg !15
  %.not = icmp eq i32 %21, 2147483616, !dbg !50
  %627 = add i32 %67, %30, !dbg !52
  %628 = shl i32 %627, 1, !dbg !53
  %629 = select i1 %.not, i32 -2147483648, i32 %628, !dbg !53
  %630 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %69, i32 %629, i32 0, i32 0), !dbg !53
  %631 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %73, i32 %629, i32 0, i32 0), !dbg !54
  %632 = shl nuw nsw i32 %67, 1
  %633 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %420
  %634 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %421
  %635 = shufflevector <2 x half> %60, <2 x half> %61, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %636 = shufflevector <2 x half> %62, <2 x half> %63, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <2 x i32> %630, ptr addrspace(3) %75, align 8, !dbg !53
  store <2 x i32> %631, ptr addrspace(3) %76, align 8, !dbg !54
  %637 = or disjoint i32 %21, 16, !dbg !50
  %638 = add i32 %637, %13, !dbg !52
  %639 = shl i32 %638, 6, !dbg !53
  %640 = add i32 %639, %632, !dbg !53
  %641 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %69, i32 %640, i32 0, i32 0), !dbg !53
  fence syncscope("workgroup") release, !dbg !55, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !55
  fence syncscope("workgroup") acquire, !dbg !55, !mmra !26
  %642 = load <4 x half>, ptr addrspace(3) %633, align 8, !dbg !55
  %643 = load <4 x half>, ptr addrspace(3) %634, align 8, !dbg !55
  %644 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %642, <4 x half> %635, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !55
  %645 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %643, <4 x half> %636, <4 x float> %644, i32 0, i32 0, i32 0), !dbg !55
  %646 = or disjoint i32 %21, %626, !dbg !50
  %647 = lshr exact i32 %.pre-phi129, 2, !dbg !56
  %648 = or disjoint i32 %646, %20, !dbg !50
  %649 = or disjoint i32 %21, %647, !dbg !50
  %650 = insertelement <2 x i32> poison, i32 %648, i64 0, !dbg !57
  %651 = insertelement <2 x i32> %650, i32 %649, i64 1, !dbg !57
  %652 = insertelement <2 x i32> poison, i32 %649, i64 0, !dbg !57
  %653 = insertelement <2 x i32> %652, i32 %648, i64 1, !dbg !57
  %654 = icmp sgt <2 x i32> %651, %653, !dbg !57
  %655 = shufflevector <4 x float> %645, <4 x float> poison, <2 x i32> <i32 1, i32 0>, !dbg !58
  %656 = insertelement <2 x float> %655, float -inf, i64 1, !dbg !58
  %657 = insertelement <2 x float> %655, float -inf, i64 0, !dbg !58
  %658 = select <2 x i1> %654, <2 x float> %656, <2 x float> %657, !dbg !58
  %659 = extractelement <2 x float> %658, i64 0, !dbg !59
  %660 = extractelement <2 x float> %658, i64 1, !dbg !59
  %661 = tail call float @llvm.maxnum.f32(float %660, float %659), !dbg !59
  %662 = fmul <2 x float> %658, splat (float f0x3E8293EE), !dbg !62
  %663 = shufflevector <2 x i32> %652, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !50
  %664 = or disjoint <2 x i32> %663, <i32 2, i32 3>, !dbg !50
  %665 = shufflevector <2 x i32> %650, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !57
  %666 = icmp sgt <2 x i32> %664, %665, !dbg !57
  %667 = shufflevector <4 x float> %645, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !58
  %668 = select <2 x i1> %666, <2 x float> splat (float -inf), <2 x float> %667, !dbg !58
  %669 = extractelement <2 x float> %668, i64 0, !dbg !59
  %670 = tail call float @llvm.maxnum.f32(float %661, float %669), !dbg !59
  %671 = extractelement <2 x float> %668, i64 1, !dbg !59
  %672 = tail call float @llvm.maxnum.f32(float %670, float %671), !dbg !59
  %673 = bitcast float %672 to i32, !dbg !60
  %674 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %673), !dbg !60
  %675 = bitcast i32 %674 to float, !dbg !60
  %676 = tail call float @llvm.maxnum.f32(float %672, float %675), !dbg !59
  %677 = bitcast float %676 to i32, !dbg !60
  %678 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %677), !dbg !60
  %679 = bitcast i32 %678 to float, !dbg !60
  %680 = tail call float @llvm.maxnum.f32(float %676, float %679), !dbg !59
  %681 = fmul float %680, f0x3E8293EE, !dbg !61
  %682 = tail call float @llvm.maxnum.f32(float %616, float %681), !dbg !63
  %683 = fmul <2 x float> %668, splat (float f0x3E8293EE), !dbg !62
  %684 = insertelement <2 x float> poison, float %682, i64 0, !dbg !62
  %685 = shufflevector <2 x float> %684, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !62
  %686 = fsub <2 x float> %662, %685, !dbg !62
  %687 = fsub <2 x float> %683, %685, !dbg !62
  %688 = extractelement <2 x float> %686, i64 1, !dbg !64
  %689 = tail call float @llvm.amdgcn.exp2.f32(float %688), !dbg !64
  %690 = extractelement <2 x float> %686, i64 0, !dbg !64
  %691 = tail call float @llvm.amdgcn.exp2.f32(float %690), !dbg !64
  %692 = extractelement <2 x float> %687, i64 0, !dbg !64
  %693 = tail call float @llvm.amdgcn.exp2.f32(float %692), !dbg !64
  %694 = extractelement <2 x float> %687, i64 1, !dbg !64
  %695 = tail call float @llvm.amdgcn.exp2.f32(float %694), !dbg !64
  %696 = fsub float %616, %682, !dbg !65
  %697 = tail call float @llvm.amdgcn.exp2.f32(float %696), !dbg !66
  %698 = fmul float %617, %697, !dbg !67
  %699 = insertelement <2 x float> poison, float %689, i64 0, !dbg !68
  %700 = insertelement <2 x float> %699, float %691, i64 1, !dbg !68
  %701 = insertelement <2 x float> poison, float %693, i64 0, !dbg !68
  %702 = insertelement <2 x float> %701, float %695, i64 1, !dbg !68
  %703 = fadd <2 x float> %700, %702, !dbg !68
  %704 = extractelement <2 x float> %703, i64 0, !dbg !68
  %705 = extractelement <2 x float> %703, i64 1, !dbg !68
  %706 = fadd float %704, %705, !dbg !70
  %707 = bitcast float %706 to i32, !dbg !68
  %708 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %707), !dbg !68
  %709 = bitcast i32 %708 to float, !dbg !68
  %710 = fadd float %706, %709, !dbg !70
  %711 = bitcast float %710 to i32, !dbg !68
  %712 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %711), !dbg !68
  %713 = bitcast i32 %712 to float, !dbg !68
  %714 = tail call <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) %73, i32 %640, i32 0, i32 0), !dbg !54
  %715 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %488, !dbg !54
  %716 = load <1 x half>, ptr addrspace(3) %715, align 2, !dbg !54
  %717 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %491, !dbg !54
  %718 = load <1 x half>, ptr addrspace(3) %717, align 2, !dbg !54
  %719 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %494, !dbg !54
  %720 = load <1 x half>, ptr addrspace(3) %719, align 2, !dbg !54
  %721 = shufflevector <1 x half> %720, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %722 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %497, !dbg !54
  %723 = load <1 x half>, ptr addrspace(3) %722, align 2, !dbg !54
  %724 = shufflevector <1 x half> %723, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %725 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %500, !dbg !54
  %726 = load <1 x half>, ptr addrspace(3) %725, align 2, !dbg !54
  %727 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %503, !dbg !54
  %728 = load <1 x half>, ptr addrspace(3) %727, align 2, !dbg !54
  %729 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %506, !dbg !54
  %730 = load <1 x half>, ptr addrspace(3) %729, align 2, !dbg !54
  %731 = shufflevector <1 x half> %730, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %732 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %509, !dbg !54
  %733 = load <1 x half>, ptr addrspace(3) %732, align 2, !dbg !54
  %734 = shufflevector <1 x half> %733, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %735 = fptrunc float %689 to half, !dbg !71
  %736 = fptrunc float %691 to half, !dbg !71
  %737 = fptrunc float %693 to half, !dbg !71
  %738 = fptrunc float %695 to half, !dbg !71
  %739 = insertelement <1 x float> poison, float %697, i64 0, !dbg !72
  store <1 x float> %739, ptr addrspace(3) %518, align 4, !dbg !72
  fence syncscope("workgroup") release, !dbg !72, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !72
  fence syncscope("workgroup") acquire, !dbg !72, !mmra !26
  %740 = load <1 x float>, ptr addrspace(3) %521, align 4, !dbg !72
  %741 = shufflevector <1 x float> %740, <1 x float> poison, <2 x i32> zeroinitializer, !dbg !72
  %742 = fmul <2 x float> %618, %741, !dbg !72
  %743 = fmul <2 x float> %619, %741, !dbg !72
  %744 = fmul <2 x float> %620, %741, !dbg !72
  %745 = fmul <2 x float> %621, %741, !dbg !72
  %746 = fmul <2 x float> %622, %741, !dbg !72
  %747 = fmul <2 x float> %623, %741, !dbg !72
  %748 = fmul <2 x float> %624, %741, !dbg !72
  %749 = fmul <2 x float> %625, %741, !dbg !72
  fence syncscope("workgroup") release, !dbg !71, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !71
  fence syncscope("workgroup") acquire, !dbg !71, !mmra !26
  %750 = insertelement <1 x half> poison, half %735, i64 0, !dbg !71
  store <1 x half> %750, ptr addrspace(3) %528, align 2, !dbg !71
  %751 = insertelement <1 x half> poison, half %736, i64 0, !dbg !71
  store <1 x half> %751, ptr addrspace(3) %530, align 2, !dbg !71
  %752 = insertelement <1 x half> poison, half %737, i64 0, !dbg !71
  store <1 x half> %752, ptr addrspace(3) %532, align 2, !dbg !71
  %753 = insertelement <1 x half> poison, half %738, i64 0, !dbg !71
  store <1 x half> %753, ptr addrspace(3) %534, align 2, !dbg !71
  fence syncscope("workgroup") release, !dbg !71, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !71
  fence syncscope("workgroup") acquire, !dbg !71, !mmra !26
  %754 = load <1 x half>, ptr addrspace(3) %536, align 2, !dbg !71
  %755 = load <1 x half>, ptr addrspace(3) %537, align 2, !dbg !71
  %756 = load <1 x half>, ptr addrspace(3) %538, align 2, !dbg !71
  %757 = shufflevector <1 x half> %756, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %758 = load <1 x half>, ptr addrspace(3) %539, align 2, !dbg !71
  %759 = shufflevector <1 x half> %758, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %760 = load <1 x half>, ptr addrspace(3) %540, align 2, !dbg !71
  %761 = load <1 x half>, ptr addrspace(3) %541, align 2, !dbg !71
  %762 = load <1 x half>, ptr addrspace(3) %542, align 2, !dbg !71
  %763 = shufflevector <1 x half> %762, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %764 = load <1 x half>, ptr addrspace(3) %543, align 2, !dbg !71
  %765 = shufflevector <1 x half> %764, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %766 = shufflevector <1 x half> %754, <1 x half> %755, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %767 = shufflevector <4 x half> %766, <4 x half> %757, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %768 = shufflevector <4 x half> %767, <4 x half> %759, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %769 = shufflevector <1 x half> %760, <1 x half> %761, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %770 = shufflevector <4 x half> %769, <4 x half> %763, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %771 = shufflevector <4 x half> %770, <4 x half> %765, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %772 = shufflevector <1 x half> %716, <1 x half> %718, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %773 = shufflevector <4 x half> %772, <4 x half> %721, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %774 = shufflevector <4 x half> %773, <4 x half> %724, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %775 = shufflevector <1 x half> %726, <1 x half> %728, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %776 = shufflevector <4 x half> %775, <4 x half> %731, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %777 = shufflevector <4 x half> %776, <4 x half> %734, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %778 = shufflevector <2 x float> %742, <2 x float> %743, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %779 = shufflevector <2 x float> %744, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %780 = shufflevector <16 x float> %778, <16 x float> %779, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %781 = shufflevector <2 x float> %745, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %782 = shufflevector <16 x float> %780, <16 x float> %781, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %783 = shufflevector <2 x float> %746, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %784 = shufflevector <16 x float> %782, <16 x float> %783, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %785 = shufflevector <2 x float> %747, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %786 = shufflevector <16 x float> %784, <16 x float> %785, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %787 = shufflevector <2 x float> %748, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %788 = shufflevector <16 x float> %786, <16 x float> %787, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !73
  %789 = shufflevector <2 x float> %749, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %790 = shufflevector <16 x float> %788, <16 x float> %789, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !73
  %791 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %774, <4 x half> %768, <16 x float> %790, i32 0, i32 0, i32 0), !dbg !73
  %792 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %777, <4 x half> %771, <16 x float> %791, i32 0, i32 0, i32 0), !dbg !73
  store <2 x i32> %641, ptr addrspace(3) %75, align 8, !dbg !53
  store <2 x i32> %714, ptr addrspace(3) %76, align 8, !dbg !54
  %793 = lshr exact i32 %22, 3, !dbg !16
  %794 = or disjoint i32 %793, 24, !dbg !16
  %795 = or disjoint i32 %793, 16, !dbg !16
  %796 = or disjoint i32 %793, 8, !dbg !16
  fence syncscope("workgroup") release, !dbg !55, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !55
  fence syncscope("workgroup") acquire, !dbg !55, !mmra !26
  %797 = load <4 x half>, ptr addrspace(3) %633, align 8, !dbg !55
  %798 = load <4 x half>, ptr addrspace(3) %634, align 8, !dbg !55
  %799 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %797, <4 x half> %635, <4 x float> zeroinitializer, i32 0, i32 0, i32 0), !dbg !55
  %800 = tail call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half> %798, <4 x half> %636, <4 x float> %799, i32 0, i32 0, i32 0), !dbg !55
  %801 = extractelement <4 x float> %800, i64 0, !dbg !55
  %802 = extractelement <4 x float> %800, i64 1, !dbg !55
  %803 = or disjoint i32 %626, %20, !dbg !15
  %804 = or disjoint i32 %21, 16, !dbg !50
  %805 = or disjoint i32 %804, %647, !dbg !74
  %806 = or disjoint i32 %647, %804, !dbg !74
  %807 = or disjoint i32 %803, %21, !dbg !75
  %.not74.not = icmp slt i32 %806, %807, !dbg !57
  %.not73 = icmp sgt i32 %805, %807, !dbg !57
  %808 = select i1 %.not74.not, float %802, float -inf, !dbg !58
  %809 = select i1 %.not73, float -inf, float %801, !dbg !58
  %810 = tail call float @llvm.maxnum.f32(float %809, float %808), !dbg !59
  %811 = insertelement <2 x float> poison, float %808, i64 0, !dbg !62
  %812 = insertelement <2 x float> %811, float %809, i64 1, !dbg !62
  %813 = fmul <2 x float> %812, splat (float f0x3E8293EE), !dbg !62
  %814 = insertelement <2 x i32> poison, i32 %647, i64 0, !dbg !74
  %815 = insertelement <2 x i32> poison, i32 %804, i64 0, !dbg !74
  %816 = or disjoint <2 x i32> %814, %815, !dbg !74
  %817 = shufflevector <2 x i32> %816, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !74
  %818 = or disjoint <2 x i32> %817, <i32 2, i32 3>, !dbg !74
  %819 = insertelement <2 x i32> poison, i32 %807, i64 0, !dbg !57
  %820 = shufflevector <2 x i32> %819, <2 x i32> poison, <2 x i32> zeroinitializer, !dbg !57
  %821 = icmp sgt <2 x i32> %818, %820, !dbg !57
  %822 = shufflevector <4 x float> %800, <4 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !58
  %823 = select <2 x i1> %821, <2 x float> splat (float -inf), <2 x float> %822, !dbg !58
  %824 = extractelement <2 x float> %823, i64 0, !dbg !59
  %825 = tail call float @llvm.maxnum.f32(float %810, float %824), !dbg !59
  %826 = extractelement <2 x float> %823, i64 1, !dbg !59
  %827 = tail call float @llvm.maxnum.f32(float %825, float %826), !dbg !59
  %828 = bitcast float %827 to i32, !dbg !60
  %829 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %828), !dbg !60
  %830 = bitcast i32 %829 to float, !dbg !60
  %831 = tail call float @llvm.maxnum.f32(float %827, float %830), !dbg !59
  %832 = bitcast float %831 to i32, !dbg !60
  %833 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %832), !dbg !60
  %834 = bitcast i32 %833 to float, !dbg !60
  %835 = tail call float @llvm.maxnum.f32(float %831, float %834), !dbg !59
  %836 = fmul float %835, f0x3E8293EE, !dbg !61
  %837 = tail call float @llvm.maxnum.f32(float %682, float %836), !dbg !63
  %838 = fmul <2 x float> %823, splat (float f0x3E8293EE), !dbg !62
  %839 = insertelement <2 x float> poison, float %837, i64 0, !dbg !62
  %840 = shufflevector <2 x float> %839, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !62
  %841 = fsub <2 x float> %813, %840, !dbg !62
  %842 = fsub <2 x float> %838, %840, !dbg !62
  %843 = extractelement <2 x float> %841, i64 1, !dbg !64
  %844 = tail call float @llvm.amdgcn.exp2.f32(float %843), !dbg !64
  %845 = extractelement <2 x float> %841, i64 0, !dbg !64
  %846 = tail call float @llvm.amdgcn.exp2.f32(float %845), !dbg !64
  %847 = extractelement <2 x float> %842, i64 0, !dbg !64
  %848 = tail call float @llvm.amdgcn.exp2.f32(float %847), !dbg !64
  %849 = extractelement <2 x float> %842, i64 1, !dbg !64
  %850 = tail call float @llvm.amdgcn.exp2.f32(float %849), !dbg !64
  %851 = fsub float %682, %837, !dbg !65
  %852 = tail call float @llvm.amdgcn.exp2.f32(float %851), !dbg !66
  %853 = insertelement <2 x float> poison, float %844, i64 0, !dbg !68
  %854 = insertelement <2 x float> %853, float %846, i64 1, !dbg !68
  %855 = insertelement <2 x float> poison, float %848, i64 0, !dbg !68
  %856 = insertelement <2 x float> %855, float %850, i64 1, !dbg !68
  %857 = fadd <2 x float> %854, %856, !dbg !68
  %858 = shufflevector <2 x float> %857, <2 x float> poison, <2 x i32> <i32 poison, i32 0>, !dbg !70
  %859 = insertelement <2 x float> %858, float %710, i64 0, !dbg !70
  %860 = insertelement <2 x float> %857, float %713, i64 0, !dbg !70
  %861 = fadd <2 x float> %859, %860, !dbg !70
  %bc = bitcast <2 x float> %861 to <2 x i32>, !dbg !68
  %862 = extractelement <2 x i32> %bc, i64 1, !dbg !68
  %863 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %445, i32 %862), !dbg !68
  %864 = bitcast i32 %863 to float, !dbg !68
  %865 = insertelement <2 x float> poison, float %698, i64 0, !dbg !67
  %866 = insertelement <2 x float> %865, float %864, i64 1, !dbg !67
  %867 = fadd <2 x float> %861, %866, !dbg !67
  %bc152 = bitcast <2 x float> %867 to <2 x i32>, !dbg !68
  %868 = extractelement <2 x i32> %bc152, i64 1, !dbg !68
  %869 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %450, i32 %868), !dbg !68
  %870 = bitcast i32 %869 to float, !dbg !68
  %871 = extractelement <2 x float> %867, i64 0, !dbg !67
  %872 = fmul float %871, %852, !dbg !67
  %873 = extractelement <2 x float> %867, i64 1, !dbg !67
  %874 = fadd float %873, %870, !dbg !67
  %875 = fadd float %872, %874, !dbg !67
  %876 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %488, !dbg !54
  %877 = load <1 x half>, ptr addrspace(3) %876, align 2, !dbg !54
  %878 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %491, !dbg !54
  %879 = load <1 x half>, ptr addrspace(3) %878, align 2, !dbg !54
  %880 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %494, !dbg !54
  %881 = load <1 x half>, ptr addrspace(3) %880, align 2, !dbg !54
  %882 = shufflevector <1 x half> %881, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %883 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %497, !dbg !54
  %884 = load <1 x half>, ptr addrspace(3) %883, align 2, !dbg !54
  %885 = shufflevector <1 x half> %884, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %886 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %500, !dbg !54
  %887 = load <1 x half>, ptr addrspace(3) %886, align 2, !dbg !54
  %888 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %503, !dbg !54
  %889 = load <1 x half>, ptr addrspace(3) %888, align 2, !dbg !54
  %890 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %506, !dbg !54
  %891 = load <1 x half>, ptr addrspace(3) %890, align 2, !dbg !54
  %892 = shufflevector <1 x half> %891, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %893 = getelementptr inbounds nuw i8, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @global_smem, i32 1024), i32 %509, !dbg !54
  %894 = load <1 x half>, ptr addrspace(3) %893, align 2, !dbg !54
  %895 = shufflevector <1 x half> %894, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !54
  %896 = fptrunc float %844 to half, !dbg !71
  %897 = fptrunc float %846 to half, !dbg !71
  %898 = fptrunc float %848 to half, !dbg !71
  %899 = fptrunc float %850 to half, !dbg !71
  %900 = insertelement <1 x float> poison, float %852, i64 0, !dbg !72
  store <1 x float> %900, ptr addrspace(3) %518, align 4, !dbg !72
  fence syncscope("workgroup") release, !dbg !72, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !72
  fence syncscope("workgroup") acquire, !dbg !72, !mmra !26
  %901 = load <1 x float>, ptr addrspace(3) %521, align 4, !dbg !72
  %902 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 0, i32 1>, !dbg !72
  %903 = shufflevector <1 x float> %901, <1 x float> poison, <2 x i32> zeroinitializer, !dbg !72
  %904 = fmul <2 x float> %902, %903, !dbg !72
  %905 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 2, i32 3>, !dbg !72
  %906 = fmul <2 x float> %905, %903, !dbg !72
  %907 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 4, i32 5>, !dbg !72
  %908 = fmul <2 x float> %907, %903, !dbg !72
  %909 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 6, i32 7>, !dbg !72
  %910 = fmul <2 x float> %909, %903, !dbg !72
  %911 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 8, i32 9>, !dbg !72
  %912 = fmul <2 x float> %911, %903, !dbg !72
  %913 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 10, i32 11>, !dbg !72
  %914 = fmul <2 x float> %913, %903, !dbg !72
  %915 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 12, i32 13>, !dbg !72
  %916 = fmul <2 x float> %915, %903, !dbg !72
  %917 = shufflevector <16 x float> %792, <16 x float> poison, <2 x i32> <i32 14, i32 15>, !dbg !72
  %918 = fmul <2 x float> %917, %903, !dbg !72
  fence syncscope("workgroup") release, !dbg !71, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !71
  fence syncscope("workgroup") acquire, !dbg !71, !mmra !26
  %919 = insertelement <1 x half> poison, half %896, i64 0, !dbg !71
  store <1 x half> %919, ptr addrspace(3) %528, align 2, !dbg !71
  %920 = insertelement <1 x half> poison, half %897, i64 0, !dbg !71
  store <1 x half> %920, ptr addrspace(3) %530, align 2, !dbg !71
  %921 = insertelement <1 x half> poison, half %898, i64 0, !dbg !71
  store <1 x half> %921, ptr addrspace(3) %532, align 2, !dbg !71
  %922 = insertelement <1 x half> poison, half %899, i64 0, !dbg !71
  store <1 x half> %922, ptr addrspace(3) %534, align 2, !dbg !71
  fence syncscope("workgroup") release, !dbg !71, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !71
  fence syncscope("workgroup") acquire, !dbg !71, !mmra !26
  %923 = load <1 x half>, ptr addrspace(3) %536, align 2, !dbg !71
  %924 = load <1 x half>, ptr addrspace(3) %537, align 2, !dbg !71
  %925 = load <1 x half>, ptr addrspace(3) %538, align 2, !dbg !71
  %926 = shufflevector <1 x half> %925, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %927 = load <1 x half>, ptr addrspace(3) %539, align 2, !dbg !71
  %928 = shufflevector <1 x half> %927, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %929 = load <1 x half>, ptr addrspace(3) %540, align 2, !dbg !71
  %930 = load <1 x half>, ptr addrspace(3) %541, align 2, !dbg !71
  %931 = load <1 x half>, ptr addrspace(3) %542, align 2, !dbg !71
  %932 = shufflevector <1 x half> %931, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %933 = load <1 x half>, ptr addrspace(3) %543, align 2, !dbg !71
  %934 = shufflevector <1 x half> %933, <1 x half> poison, <4 x i32> <i32 0, i32 poison, i32 poison, i32 poison>, !dbg !71
  %935 = shufflevector <1 x half> %923, <1 x half> %924, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %936 = shufflevector <4 x half> %935, <4 x half> %926, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %937 = shufflevector <4 x half> %936, <4 x half> %928, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %938 = shufflevector <1 x half> %929, <1 x half> %930, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %939 = shufflevector <4 x half> %938, <4 x half> %932, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %940 = shufflevector <4 x half> %939, <4 x half> %934, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %941 = shufflevector <1 x half> %877, <1 x half> %879, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %942 = shufflevector <4 x half> %941, <4 x half> %882, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %943 = shufflevector <4 x half> %942, <4 x half> %885, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %944 = shufflevector <1 x half> %887, <1 x half> %889, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>, !dbg !73
  %945 = shufflevector <4 x half> %944, <4 x half> %892, <4 x i32> <i32 0, i32 1, i32 4, i32 poison>, !dbg !73
  %946 = shufflevector <4 x half> %945, <4 x half> %895, <4 x i32> <i32 0, i32 1, i32 2, i32 4>, !dbg !73
  %947 = shufflevector <2 x float> %904, <2 x float> %906, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %948 = shufflevector <2 x float> %908, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %949 = shufflevector <16 x float> %947, <16 x float> %948, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %950 = shufflevector <2 x float> %910, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %951 = shufflevector <16 x float> %949, <16 x float> %950, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %952 = shufflevector <2 x float> %912, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %953 = shufflevector <16 x float> %951, <16 x float> %952, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %954 = shufflevector <2 x float> %914, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %955 = shufflevector <16 x float> %953, <16 x float> %954, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 16, i32 17, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %956 = shufflevector <2 x float> %916, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %957 = shufflevector <16 x float> %955, <16 x float> %956, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 16, i32 17, i32 poison, i32 poison>, !dbg !73
  %958 = shufflevector <2 x float> %918, <2 x float> poison, <16 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>, !dbg !73
  %959 = shufflevector <16 x float> %957, <16 x float> %958, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 16, i32 17>, !dbg !73
  %960 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %943, <4 x half> %937, <16 x float> %959, i32 0, i32 0, i32 0), !dbg !73
  %961 = tail call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %946, <4 x half> %940, <16 x float> %960, i32 0, i32 0, i32 0), !dbg !73
  %962 = extractelement <16 x float> %961, i64 0, !dbg !73
  %963 = extractelement <16 x float> %961, i64 1, !dbg !73
  %964 = extractelement <16 x float> %961, i64 2, !dbg !73
  %965 = extractelement <16 x float> %961, i64 3, !dbg !73
  %966 = extractelement <16 x float> %961, i64 4, !dbg !73
  %967 = extractelement <16 x float> %961, i64 5, !dbg !73
  %968 = extractelement <16 x float> %961, i64 6, !dbg !73
  %969 = extractelement <16 x float> %961, i64 7, !dbg !73
  %970 = extractelement <16 x float> %961, i64 8, !dbg !73
  %971 = extractelement <16 x float> %961, i64 9, !dbg !73
  %972 = extractelement <16 x float> %961, i64 10, !dbg !73
  %973 = extractelement <16 x float> %961, i64 11, !dbg !73
  %974 = extractelement <16 x float> %961, i64 12, !dbg !73
  %975 = extractelement <16 x float> %961, i64 13, !dbg !73
  %976 = extractelement <16 x float> %961, i64 14, !dbg !73
  %977 = extractelement <16 x float> %961, i64 15, !dbg !73
  %978 = shl nuw nsw i32 %19, 5, !dbg !76
  %979 = or disjoint i32 %793, %30, !dbg !76
  %980 = add i32 %979, %978, !dbg !76
  %981 = add i32 %978, %30, !dbg !76
  %982 = or disjoint i32 %981, %796, !dbg !76
  %983 = or disjoint i32 %981, %795, !dbg !76
  %984 = or disjoint i32 %981, %794, !dbg !76
  %985 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %517, !dbg !77
  %986 = insertelement <1 x float> poison, float %875, i64 0, !dbg !77
  store <1 x float> %986, ptr addrspace(3) %985, align 4, !dbg !77
  fence syncscope("workgroup") release, !dbg !77, !mmra !26
  tail call void @llvm.amdgcn.s.barrier(), !dbg !77
  fence syncscope("workgroup") acquire, !dbg !77, !mmra !26
  %987 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %520, !dbg !77
  %988 = load <1 x float>, ptr addrspace(3) %987, align 4, !dbg !77
  %989 = extractelement <1 x float> %988, i64 0, !dbg !77
  %990 = fdiv float %962, %989, !dbg !77
  %991 = fdiv float %963, %989, !dbg !77
  %992 = fdiv float %964, %989, !dbg !77
  %993 = fdiv float %965, %989, !dbg !77
  %994 = fdiv float %966, %989, !dbg !77
  %995 = fdiv float %967, %989, !dbg !77
  %996 = fdiv float %968, %989, !dbg !77
  %997 = fdiv float %969, %989, !dbg !77
  %998 = fdiv float %970, %989, !dbg !77
  %999 = fdiv float %971, %989, !dbg !77
  %1000 = fdiv float %972, %989, !dbg !77
  %1001 = fdiv float %973, %989, !dbg !77
  %1002 = fdiv float %974, %989, !dbg !77
  %1003 = fdiv float %975, %989, !dbg !77
  %1004 = fdiv float %976, %989, !dbg !77
  %1005 = fdiv float %977, %989, !dbg !77
  %1006 = fptrunc float %990 to half, !dbg !78
  %1007 = fptrunc float %991 to half, !dbg !78
  %1008 = fptrunc float %992 to half, !dbg !78
  %1009 = fptrunc float %993 to half, !dbg !78
  %1010 = fptrunc float %994 to half, !dbg !78
  %1011 = fptrunc float %995 to half, !dbg !78
  %1012 = fptrunc float %996 to half, !dbg !78
  %1013 = fptrunc float %997 to half, !dbg !78
  %1014 = fptrunc float %998 to half, !dbg !78
  %1015 = fptrunc float %999 to half, !dbg !78
  %1016 = fptrunc float %1000 to half, !dbg !78
  %1017 = fptrunc float %1001 to half, !dbg !78
  %1018 = fptrunc float %1002 to half, !dbg !78
  %1019 = fptrunc float %1003 to half, !dbg !78
  %1020 = fptrunc float %1004 to half, !dbg !78
  %1021 = fptrunc float %1005 to half, !dbg !78
  %1022 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %3, i16 0, i64 2147483646, i32 159744), !dbg !12
  %1023 = icmp eq i32 %11, 0, !dbg !12
  %1024 = insertelement <4 x half> poison, half %1006, i64 0, !dbg !12
  %1025 = insertelement <4 x half> %1024, half %1007, i64 1, !dbg !12
  %1026 = insertelement <4 x half> %1025, half %1008, i64 2, !dbg !12
  %1027 = insertelement <4 x half> %1026, half %1009, i64 3, !dbg !12
  %1028 = bitcast <4 x half> %1027 to <2 x i32>, !dbg !12
  %1029 = shl i32 %980, 1, !dbg !12
  %1030 = select i1 %1023, i32 %1029, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %1028, ptr addrspace(8) %1022, i32 %1030, i32 0, i32 0), !dbg !12
  %1031 = insertelement <4 x half> poison, half %1010, i64 0, !dbg !12
  %1032 = insertelement <4 x half> %1031, half %1011, i64 1, !dbg !12
  %1033 = insertelement <4 x half> %1032, half %1012, i64 2, !dbg !12
  %1034 = insertelement <4 x half> %1033, half %1013, i64 3, !dbg !12
  %1035 = bitcast <4 x half> %1034 to <2 x i32>, !dbg !12
  %1036 = shl i32 %982, 1, !dbg !12
  %1037 = select i1 %1023, i32 %1036, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %1035, ptr addrspace(8) %1022, i32 %1037, i32 0, i32 0), !dbg !12
  %1038 = insertelement <4 x half> poison, half %1014, i64 0, !dbg !12
  %1039 = insertelement <4 x half> %1038, half %1015, i64 1, !dbg !12
  %1040 = insertelement <4 x half> %1039, half %1016, i64 2, !dbg !12
  %1041 = insertelement <4 x half> %1040, half %1017, i64 3, !dbg !12
  %1042 = bitcast <4 x half> %1041 to <2 x i32>, !dbg !12
  %1043 = shl i32 %983, 1, !dbg !12
  %1044 = select i1 %1023, i32 %1043, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %1042, ptr addrspace(8) %1022, i32 %1044, i32 0, i32 0), !dbg !12
  %1045 = insertelement <4 x half> poison, half %1018, i64 0, !dbg !12
  %1046 = insertelement <4 x half> %1045, half %1019, i64 1, !dbg !12
  %1047 = insertelement <4 x half> %1046, half %1020, i64 2, !dbg !12
  %1048 = insertelement <4 x half> %1047, half %1021, i64 3, !dbg !12
  %1049 = bitcast <4 x half> %1048 to <2 x i32>, !dbg !12
  %1050 = shl i32 %984, 1, !dbg !12
  %1051 = select i1 %1023, i32 %1050, i32 -2147483648, !dbg !12
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32> %1049, ptr addrspace(8) %1022, i32 %1051, i32 0, i32 0), !dbg !12
  ret void, !dbg !79
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <4 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v4i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare <2 x i32> @llvm.amdgcn.raw.ptr.buffer.load.v2i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #6

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(<4 x half>, <4 x half>, <4 x float>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.amdgcn.exp2.f32(float) #3

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half>, <4 x half>, <16 x float>, i32 immarg, i32 immarg, i32 immarg) #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.v2i32(<2 x i32>, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #8

attributes #0 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #7 = { convergent mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #8 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "flash_causal.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = distinct !DISubprogram(name: "flash_causal_kernel", linkageName: "flash_causal_kernel", scope: !1, file: !1, line: 28, type: !5, scopeLine: 28, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{null, !7, !7, !7, !7, !9, !10, !10}
!7 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !8, size: 64, dwarfAddressSpace: 1)
!8 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!9 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!10 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !11, size: 64, dwarfAddressSpace: 1)
!11 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!12 = !DILocation(line: 45, column: 5, scope: !4)
!13 = !DILocation(line: 32, column: 12, scope: !4)
!14 = !DILocation(line: 33, column: 10, scope: !4)
!15 = !DILocation(line: 34, column: 14, scope: !4)
!16 = !DILocation(line: 35, column: 36, scope: !4)
!17 = !DILocation(line: 36, column: 17, scope: !4)
!18 = !DILocation(line: 36, column: 9, scope: !4)
!19 = !DILocation(line: 11, column: 5, scope: !20, inlinedAt: !21)
!20 = distinct !DILexicalBlockFile(scope: !4, file: !1, discriminator: 0)
!21 = !DILocation(line: 41, column: 29, scope: !20)
!22 = !DILocation(line: 13, column: 21, scope: !20, inlinedAt: !21)
!23 = !DILocation(line: 13, column: 13, scope: !20, inlinedAt: !21)
!24 = !DILocation(line: 21, column: 13, scope: !20, inlinedAt: !21)
!25 = !DILocation(line: 14, column: 13, scope: !20, inlinedAt: !21)
!26 = !{!"amdgpu-synchronize-as", !"local"}
!27 = !DILocation(line: 196, column: 12, scope: !28, inlinedAt: !30)
!28 = distinct !DILexicalBlockFile(scope: !4, file: !29, discriminator: 0)
!29 = !DIFile(filename: "standard.py", directory: "triton/language")
!30 = !DILocation(line: 216, column: 16, scope: !28, inlinedAt: !31)
!31 = !DILocation(line: 17, column: 39, scope: !20, inlinedAt: !21)
!32 = !DILocation(line: 17, column: 19, scope: !20, inlinedAt: !21)
!33 = !DILocation(line: 18, column: 21, scope: !20, inlinedAt: !21)
!34 = !DILocation(line: 18, column: 13, scope: !20, inlinedAt: !21)
!35 = !DILocation(line: 19, column: 26, scope: !20, inlinedAt: !21)
!36 = !DILocation(line: 19, column: 18, scope: !20, inlinedAt: !21)
!37 = !DILocation(line: 314, column: 12, scope: !28, inlinedAt: !38)
!38 = !DILocation(line: 20, column: 38, scope: !20, inlinedAt: !21)
!39 = !DILocation(line: 287, column: 12, scope: !28, inlinedAt: !37)
!40 = !DILocation(line: 20, column: 19, scope: !20, inlinedAt: !21)
!41 = !DILocation(line: 22, column: 22, scope: !20, inlinedAt: !21)
!42 = !DILocation(line: 22, column: 40, scope: !20, inlinedAt: !21)
!43 = !DILocation(line: 22, column: 15, scope: !20, inlinedAt: !21)
!44 = !DILocation(line: 40, column: 11, scope: !4)
!45 = distinct !{!45, !46}
!46 = !{!"llvm.loop.peeled.count", i32 1}
!47 = !DILocation(line: 39, column: 15, scope: !4)
!48 = !DILocation(line: 38, column: 15, scope: !4)
!49 = !DILocation(line: 41, column: 29, scope: !4)
!50 = !DILocation(line: 11, column: 5, scope: !20, inlinedAt: !51)
!51 = !DILocation(line: 43, column: 29, scope: !20)
!52 = !DILocation(line: 13, column: 21, scope: !20, inlinedAt: !51)
!53 = !DILocation(line: 13, column: 13, scope: !20, inlinedAt: !51)
!54 = !DILocation(line: 21, column: 13, scope: !20, inlinedAt: !51)
!55 = !DILocation(line: 14, column: 13, scope: !20, inlinedAt: !51)
!56 = !DILocation(line: 12, column: 38, scope: !20, inlinedAt: !51)
!57 = !DILocation(line: 16, column: 26, scope: !20, inlinedAt: !51)
!58 = !DILocation(line: 16, column: 17, scope: !20, inlinedAt: !51)
!59 = !DILocation(line: 196, column: 12, scope: !28, inlinedAt: !60)
!60 = !DILocation(line: 216, column: 16, scope: !28, inlinedAt: !61)
!61 = !DILocation(line: 17, column: 39, scope: !20, inlinedAt: !51)
!62 = !DILocation(line: 18, column: 21, scope: !20, inlinedAt: !51)
!63 = !DILocation(line: 17, column: 19, scope: !20, inlinedAt: !51)
!64 = !DILocation(line: 18, column: 13, scope: !20, inlinedAt: !51)
!65 = !DILocation(line: 19, column: 26, scope: !20, inlinedAt: !51)
!66 = !DILocation(line: 19, column: 18, scope: !20, inlinedAt: !51)
!67 = !DILocation(line: 20, column: 19, scope: !20, inlinedAt: !51)
!68 = !DILocation(line: 314, column: 12, scope: !28, inlinedAt: !69)
!69 = !DILocation(line: 20, column: 38, scope: !20, inlinedAt: !51)
!70 = !DILocation(line: 287, column: 12, scope: !28, inlinedAt: !68)
!71 = !DILocation(line: 22, column: 22, scope: !20, inlinedAt: !51)
!72 = !DILocation(line: 22, column: 40, scope: !20, inlinedAt: !51)
!73 = !DILocation(line: 22, column: 15, scope: !20, inlinedAt: !51)
!74 = !DILocation(line: 12, column: 13, scope: !20, inlinedAt: !51)
!75 = !DILocation(line: 34, column: 9, scope: !4)
!76 = !DILocation(line: 45, column: 14, scope: !4)
!77 = !DILocation(line: 45, column: 25, scope: !4)
!78 = !DILocation(line: 45, column: 24, scope: !4)
!79 = !DILocation(line: 28, column: 1, scope: !4)
